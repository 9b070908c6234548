package dev.berth.core.placement.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The orders read tables and skip what cannot win. These are the plain rules that they must equal.
 */
class FastOrdersTest {
  private static final String NIC = "example.com/nic";

  private final ClusterState state = new ClusterState(new Assigner(new QueueTree()));
  private final Map<Domain, Integer> own = new HashMap<>();
  private final List<Pod> pods = new ArrayList<>();
  private int made;

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void packFindsTheBestTwoOfThePlainSort(int seed) {
    whileTheClusterChanges(
        seed,
        (request, scope, usable) -> {
          PackOrder order = new PackOrder(request, this::ownIn);
          List<Node> plain = order.sort(scope).stream().filter(usable).toList();

          Node found = order.first(scope, usable);

          assertThat(found).isEqualTo(plain.isEmpty() ? null : plain.get(0));
          if (plain.size() > 1 && ownIn(plain.get(0).rack()) == ownIn(plain.get(1).rack())) {
            assertThat(order.keysFor(found).get(2).next()).isEqualTo(plain.get(1).name());
          }
        });
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void sharesOrderAsASortOfEveryLevelDoes(int seed) {
    ShareOrder.Sort sort =
        List.of(ShareOrder.Sort.values()).get(seed % ShareOrder.Sort.values().length);
    whileTheClusterChanges(
        seed,
        (request, scope, usable) -> {
          List<Node> plain =
              plainly(sort, request, scope.racks(), true).filter(scope.nodes()::contains).toList();
          ShareOrder order = new ShareOrder(sort, request, own);

          assertThat(order.sort(scope)).isEqualTo(plain);
          assertThat(order.first(scope, usable))
              .isEqualTo(plain.stream().filter(usable).findFirst().orElse(null));
        });
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aTableHasRoomWhereItsDomainsDo(int seed) {
    whileTheClusterChanges(
        seed,
        (request, scope, usable) -> {
          for (Domain rack : scope.racks()) {
            assertThat(new Need(request).fitsInAny(rack.roomOfHosts()))
                .isEqualTo(rack.children().stream().anyMatch(host -> request.fitsIn(host.free())));
          }
        });
  }

  private Stream<Node> plainly(
      ShareOrder.Sort sort, Resources request, List<Domain> siblings, boolean racks) {
    Resources total = siblings.stream().map(Domain::free).reduce(Resources.NONE, Resources::plus);
    Function<Domain, double[]> keys =
        domain -> {
          double sum = 0;
          double least = 1;
          for (String name :
              total.names().stream().filter(it -> !it.equals(Resources.PODS)).toList()) {
            boolean avoided =
                sort != ShareOrder.Sort.OWN_MINIMUM_AVERAGE
                    && Resources.isExtended(name)
                    && request.get(name) == 0;
            double share =
                (double) domain.free().get(name) / (double) total.get(name) * (avoided ? -1 : 1)
                    + 0.0;
            sum += share;
            least = Math.min(least, share);
          }
          return switch (sort) {
            case OWN_AVERAGE_MINIMUM -> new double[] {ownIn(domain), sum, least};
            case OWN_AVERAGE -> new double[] {ownIn(domain), sum};
            case OWN_MINIMUM_AVERAGE -> new double[] {ownIn(domain), least, sum};
            case SPREAD ->
                new double[] {racks ? -ownIn(domain.parent()) : 0, -ownIn(domain), sum, least};
          };
        };
    return siblings.stream()
        .sorted(Comparator.comparing(keys, Arrays::compare).reversed().thenComparing(Domain::name))
        .flatMap(
            domain ->
                domain instanceof Node node
                    ? Stream.of(node)
                    : plainly(sort, request, domain.children(), false));
  }

  private int ownIn(Domain domain) {
    return own.getOrDefault(domain, 0);
  }

  private interface Check {
    void of(Resources request, Scope scope, Predicate<Node> usable);
  }

  private void whileTheClusterChanges(int seed, Check check) {
    Random random = new Random(seed);
    int size = random.nextInt(5, 80);
    IntStream.range(0, size).forEach(index -> putNode(index, random));
    for (int step = 0; step < 150; step++) {
      change(random, size);
      List<Node> nodes = List.copyOf(state.topology().nodes());
      own.clear();
      for (int left = Math.max(0, random.nextInt(-4, 5)); left > 0; left--) {
        Node node = nodes.get(random.nextInt(nodes.size()));
        List.of(node, node.host(), node.rack(), node.zone())
            .forEach(domain -> own.merge(domain, 1, Integer::sum));
      }
      Resources request = request(random);
      Set<Node> refused =
          nodes.stream().filter(node -> random.nextInt(5) == 0).collect(Collectors.toSet());
      check.of(
          request,
          random.nextBoolean()
              ? Scope.cluster(state.topology())
              : Scope.of(nodes.stream().filter(node -> random.nextBoolean()).toList()),
          node -> request.fitsIn(node.free()) && !refused.contains(node));
    }
  }

  private void change(Random random, int size) {
    int index = random.nextInt(size);
    int choice = random.nextInt(20);
    if (choice == 0 && index > 0) {
      state.removeNode("node-" + index);
    } else if (choice == 1) {
      putNode(index, random);
    } else if (choice < 6 && !pods.isEmpty()) {
      state.removePod(pods.remove(random.nextInt(pods.size())));
    } else {
      pods.add(
          state.putPod(
              Facts.pod("pod-" + made++, request(random)).on("node-" + index).info(), true));
    }
  }

  private void putNode(int index, Random random) {
    Map<String, String> labels =
        new HashMap<>(Map.of("berth.dev/rack", "rack-" + random.nextInt(4)));
    if (random.nextInt(4) == 0) {
      labels.put("berth.dev/host", "host-" + random.nextInt(3));
    }
    Resources offer =
        Resources.of(
            Map.of(
                Resources.CPU,
                16_000L,
                Resources.MEMORY,
                64L << 30,
                Resources.PODS,
                110L,
                Facts.GPU,
                random.nextInt(4) == 0 ? 0L : 8L,
                NIC,
                random.nextInt(3) == 0 ? 4L : 0L));
    state.putNode(new NodeInfo("node-" + index, labels, List.of(), offer, random.nextInt(15) > 0));
  }

  private static Resources request(Random random) {
    return Resources.of(
        Map.of(
            Resources.CPU,
            2_000L * random.nextInt(4),
            Resources.MEMORY,
            (8L << 30) * random.nextInt(3),
            Facts.GPU,
            (long) random.nextInt(4),
            NIC,
            (long) Math.max(0, random.nextInt(-3, 3))));
  }
}
