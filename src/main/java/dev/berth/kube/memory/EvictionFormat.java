package dev.berth.kube.memory;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.WrittenGrounds;
import dev.berth.core.model.PodRef;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An eviction in the words and figures that every decision has, whatever its rule. */
final class EvictionFormat implements LineFormat<Decision> {
  /** A longer one is stored without its tree, which leaves only texts of bounded length. */
  private static final int LONGEST_LINE = 32 * 1024;

  record Stored(
      Instant at,
      PodRef pod,
      Duration age,
      String queue,
      String workload,
      String outcome,
      String rule,
      String message,
      @Nullable String node,
      @Nullable Party asker,
      WrittenGrounds grounds) {}

  /** Figures are most of a line. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"name", "resource", "amount", "measure"})
  private interface AsArray {}

  private final StoredJson<Stored> json =
      new StoredJson<>(Stored.class, mapper -> mapper.addMixIn(Figure.class, AsArray.class));

  @Override
  public String topic() {
    return "evictions";
  }

  @Override
  public int version() {
    return 1;
  }

  @Override
  public Line write(Decision eviction) {
    Grounds grounds = eviction.grounds();
    String line = write(eviction, grounds.queue(), grounds.request(), grounds.steps());
    return new Line(
        eviction.pod().uid() + "/" + eviction.outcome(),
        eviction.pod().namespace(),
        eviction.at(),
        line.length() <= LONGEST_LINE ? line : write(eviction, List.of(), List.of(), List.of()));
  }

  private String write(
      Decision eviction, List<Figure> queue, List<Figure> request, List<Step> steps) {
    return json.write(
        new Stored(
            eviction.at(),
            eviction.pod(),
            eviction.age(),
            eviction.queue(),
            eviction.workload(),
            eviction.outcome().publicName(),
            eviction.reason().publicName(),
            eviction.message(),
            eviction.node(),
            eviction.counterpart(),
            new WrittenGrounds(eviction.summary(), eviction.remedy(), queue, request, steps)));
  }

  @Override
  public Decision read(String line) throws IOException {
    Stored stored = json.read(line);
    return new Decision(
        0,
        stored.at,
        stored.pod,
        stored.age,
        stored.queue,
        stored.workload,
        named(stored.outcome, Outcome.values(), Outcome::publicName),
        named(stored.rule, Reason.values(), Reason::publicName),
        stored.message,
        stored.node,
        stored.asker,
        stored.grounds);
  }

  private static <T> T named(String name, T[] all, Function<T, String> nameOf) throws IOException {
    return Arrays.stream(all)
        .filter(each -> nameOf.apply(each).equals(name))
        .findFirst()
        .orElseThrow(() -> new IOException("this version of Berth does not know " + name));
  }
}
