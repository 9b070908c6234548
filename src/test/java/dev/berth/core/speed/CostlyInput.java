package dev.berth.core.speed;

import dev.berth.core.Facts;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes what a tenant may legally submit to keep the planner busy. */
public final class CostlyInput {
  public static final String NAMESPACE = "costly";
  public static final int NODES = 1_000;
  private static final int RACK = 20;
  private static final String HOSTNAME = "kubernetes.io/hostname";

  public enum Kind {
    ONE_POD_TOO_MANY,
    MANY_SIZES,
    EVERY_POD_ITS_OWN_SIZE,
    UNLIKE_BACKLOG,
    RACK_BOUND_BACKLOG,
    LONG_SELECTORS,
    MANY_PREFERENCES,
    LONG_LISTS,
    ANTI_AFFINITY,
    SPREAD,
    REPELS_ALL_NAMESPACES,
    CARDINALITY,
    HUGE_GANG,
    MANY_VICTIMS
  }

  private final Random random;
  private final List<PodInfo> pods = new ArrayList<>();

  private CostlyInput(long seed) {
    random = new Random(seed);
  }

  /** Of 8 cpus, in racks of 20. */
  public static List<NodeInfo> nodes() {
    return IntStream.range(0, NODES)
        .mapToObj(
            i ->
                Facts.node(
                    "n" + i,
                    "r" + i / RACK,
                    Facts.cpus(8).plus(Resources.of(Resources.MEMORY, 8_000))))
        .toList();
  }

  public static List<PodInfo> of(Kind kind, long seed) {
    CostlyInput input = new CostlyInput(seed);
    input.make(kind);
    return input.pods;
  }

  private void make(Kind kind) {

    switch (kind) {
      case ONE_POD_TOO_MANY ->
          gangs(10, RACK + 1, i -> pod(i == 0 ? 4_000 : 5_000).annotation(Keys.WITHIN, "rack"));
      // No three share a node, which no count of one size against another shows.
      case MANY_SIZES ->
          gangs(
              between(5, 20),
              2 * RACK + 1,
              i -> pod(between(2_700, 3_100)).annotation(Keys.WITHIN, "rack"));
      case EVERY_POD_ITS_OWN_SIZE ->
          gangs(between(1, 3), between(300, 1_000), i -> pod(between(4_001, 7_900)));
      case UNLIKE_BACKLOG -> {
        fill(7_000);
        singles(between(2_000, 4_000), i -> pod(1_001 + i));
      }
      case RACK_BOUND_BACKLOG -> {
        fill(7_000);
        gangs(
            between(100, 300),
            8,
            i -> pod(1_001 + pods.size() / 8).annotation(Keys.WITHIN, "rack"));
      }
      case LONG_SELECTORS -> longSelectors();
      case MANY_PREFERENCES -> manyPreferences();
      case LONG_LISTS -> {
        String names =
            IntStream.range(0, between(2_000, 20_000))
                .mapToObj(i -> "n" + i)
                .collect(Collectors.joining(","));
        gangs(
            3,
            30,
            i -> pod(5_000).annotation(Keys.FAVORED_NODES, names).annotation(Keys.WITHIN, "rack"));
        singles(30, i -> pod(1_000 + i).annotation(Keys.EXCLUDED, names));
      }
      case ANTI_AFFINITY ->
          gangs(
              2,
              between(600, 900),
              i -> pod(100).label("app", "a").label("index", "" + i).awayFrom("a", HOSTNAME));
      case SPREAD ->
          gangs(
              1,
              between(1_000, 3_000),
              i ->
                  pod(100)
                      .label("app", "a")
                      .spreading("a", HOSTNAME)
                      .spreading("a", "berth.dev/rack"));
      case REPELS_ALL_NAMESPACES -> repelsAllNamespaces();
      case CARDINALITY -> {
        cardinality(between(200, 256), "rack >= 7 and rack <= 15");
        cardinality(between(80, 100), "rack >= 7" + " and node <= 2".repeat(between(2, 15)));
      }
      case HUGE_GANG -> gangs(2, between(3_000, 6_000), i -> pod(900));
      case MANY_VICTIMS -> {
        fill(3_000);
        gangs(
            between(3, 10),
            RACK + 1,
            i ->
                pod(i == 0 ? 2_500 : between(5_600, 5_700))
                    .priority(5)
                    .annotation(Keys.WITHIN, "rack"));
        gangs(between(3, 10), between(40, 200), i -> pod(between(5_100, 7_000)).priority(5));
      }
    }
  }

  private void cardinality(int size, String rule) {
    gangs(between(1, 3), size, i -> pod(between(1, 2) * 1_500L).annotation(Keys.CARDINALITY, rule));
  }

  private void longSelectors() {
    for (int gang = between(3, 30); gang > 0; gang--) {
      List<String> names = new ArrayList<>();
      IntStream.range(0, between(1_000, 5_000)).forEach(i -> names.add("x" + i));
      names.add("n" + between(0, NODES - 1));
      constrained(5, 3_000, onOneOf(names));
    }
  }

  /** With one term for each node. */
  static Constraints onOneOf(List<String> nodes) {
    return new Constraints(
        List.of(new NodeSelector(nodes.stream().map(CostlyInput::onNode).toList())),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        0);
  }

  private void manyPreferences() {
    List<Constraints.Preference> preferences =
        IntStream.range(0, NODES)
            .mapToObj(i -> new Constraints.Preference(1 + i / 10, onNode("n" + i)))
            .toList();
    for (int gang = between(2, 10); gang > 0; gang--) {
      constrained(
          between(2, 60),
          5_000,
          new Constraints(
              List.of(),
              List.of(),
              List.of(),
              List.of(),
              List.of(),
              List.of(),
              List.of(),
              preferences,
              0));
    }
  }

  private void repelsAllNamespaces() {
    for (int pod = between(300, 1_000); pod > 0; pod--) {
      List<Constraints.PeerTerm> terms =
          IntStream.range(0, 50)
              .mapToObj(
                  i ->
                      new Constraints.PeerTerm(
                          new Constraints.PodSelector(
                              LabelSelector.of("app", "a" + random.nextInt()),
                              List.of(),
                              LabelSelector.EVERYTHING),
                          HOSTNAME))
              .toList();
      constrained(
          1,
          between(0, 3) == 0 ? 100 : 9_000,
          new Constraints(
              List.of(), List.of(), List.of(), List.of(), List.of(), terms, List.of(), List.of(),
              0));
    }
  }

  private static NodeSelector.Term onNode(String name) {
    return new NodeSelector.Term(LabelSelector.of(HOSTNAME, name), List.of());
  }

  private void constrained(int size, long millis, Constraints constraints) {
    gangs(1, size, i -> pod(millis).constrained(constraints));
  }

  /** Runs one pod on each node. */
  private void fill(long millis) {
    singles(NODES, i -> pod(millis).on("n" + i));
  }

  private void gangs(int count, int size, IntFunction<Facts.PodFacts> member) {
    for (int gang = 0; gang < count; gang++) {
      String name = "g" + pods.size();
      singles(size, i -> member.apply(i).gang(name, size));
    }
  }

  private void singles(int count, IntFunction<Facts.PodFacts> pod) {
    for (int i = 0; i < count; i++) {
      pods.add(pod.apply(i).info());
    }
  }

  private Facts.PodFacts pod(long millis) {
    return Facts.pod("p" + pods.size(), Resources.of(Resources.CPU, millis)).in(NAMESPACE);
  }

  private int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }
}
