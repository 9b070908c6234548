package dev.berth.kube.usage;

import dev.berth.core.Facts;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.meter.Totals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** Totals that pack badly: random names, and in every period a new random figure for everything. */
public final class BusyQueues {
  /** What the API server stores beside the data, which CrashesIT checks. */
  public static final int BYTES_AROUND = 1024;

  private static final Map<String, Integer> SIZES =
      Map.of("cpu", 400, "memory", 2000, Facts.GPU, 30);

  private record Team(List<String> queues, String namespace) {}

  private final Random random = new Random(1);
  private final List<Team> teams;

  BusyQueues(int count, int nameLength) {
    List<String> parents = IntStream.range(0, 20).mapToObj(i -> name(nameLength)).toList();
    teams =
        IntStream.range(0, count)
            .mapToObj(
                i -> new Team(List.of(parents.get(i % 20), name(nameLength)), name(nameLength)))
            .toList();
  }

  Totals in(Slot slot) {
    Map<UsageKey, Hours> hours = new HashMap<>();
    for (String resource : SIZES.keySet().stream().sorted().toList()) {
      double most = (double) SIZES.get(resource) * (double) slot.span().length().toHours();
      for (Team team : teams) {
        hours.put(
            new UsageKey("default", team.queues, "", resource),
            new Hours(0, 0, any(), 0, 0, any()).times(most));
        hours.put(
            new UsageKey("default", team.queues, team.namespace, resource),
            new Hours(any(), any(), 0, any(), any(), 0).times(most));
      }
    }
    return new Totals(slot.span(), List.of(slot.span()), Set.copyOf(SIZES.keySet()), hours);
  }

  static long asStored(long bytes) {
    return (bytes + 2) / 3 * 4 + BYTES_AROUND;
  }

  private double any() {
    return random.nextDouble();
  }

  private String name(int length) {
    StringBuilder name = new StringBuilder("team-");
    random.ints(length - name.length(), 'a', 'z' + 1).forEach(name::appendCodePoint);
    return name.toString();
  }
}
