package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.IsolationRule;
import dev.berth.core.model.policy.Policy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the planner with a walk through every placement, for gangs under random constraints. */
class NoPlacementMissedTest {
  private static final int CLUSTERS = Integer.getInteger("berth.clusters", 400);

  @ParameterizedTest(name = "{0} kinds of pod")
  @ValueSource(ints = {1, 2, 3})
  void aGangIsPlacedValidlyIfItCanBeAndOtherwiseToldWhy(int kinds) {
    Map<Reason, Integer> outcomes = new EnumMap<>(Reason.class);
    for (int seed = 0; seed < CLUSTERS; seed++) {
      Case drawn = new Case(new Random(seed * 7_919L + kinds), kinds);
      PlannerRig rig = drawn.plan();
      Reason expected = drawn.expected();
      outcomes.merge(expected, 1, Integer::sum);
      if (expected == Reason.FREE_ROOM) {
        assertThat(rig.nodesOf("g")).as("seed %d: %s", seed, rig.refusalOf("g0")).isNotEmpty();
        int[] nodes =
            IntStream.range(0, drawn.pods.size())
                .map(index -> Integer.parseInt(rig.nodeOf("g" + index)))
                .toArray();
        assertThat(drawn.hasRoom(nodes, nodes.length, false) && drawn.keepsLimits(nodes))
            .as("seed %d: %s is valid", seed, Arrays.toString(nodes))
            .isTrue();
      } else {
        assertThat(rig.nodesOf("g")).as("holds, with seed %d", seed).isEmpty();
        assertThat(rig.refusalOf("g0").reason()).as("seed %d", seed).isEqualTo(expected);
      }
    }

    assertThat(outcomes).hasSize(4);
    assertThat(outcomes.get(Reason.FREE_ROOM)).isGreaterThan(CLUSTERS / 5);
  }

  /** The test takes the node of every pod, and the index of the pod that has the rule. */
  private record Rule(String text, BiPredicate<int[], Integer> test) {}

  private record Kind(String role, int cpus, int maxPerNode, boolean isolated, Rule rule) {}

  /** Another workload uses {@code used} cpus of it. */
  private record Site(int rack, int cpus, int used, boolean isolated) {}

  private static final class Case {
    private final Random random;
    private final int kinds;
    private final Rule commonRule;
    private final List<Site> sites = new ArrayList<>();
    private final List<Kind> pods = new ArrayList<>();

    Case(Random random, int kinds) {
      this.random = random;
      this.kinds = kinds;
      commonRule = random.nextInt(3) == 0 ? newRule(2) : null;
      for (int count = 3 + random.nextInt(5); count > 0; count--) {
        int cpus = 3 + random.nextInt(6);
        int used = random.nextInt(5) < 2 ? 1 + random.nextInt(cpus) : 0;
        sites.add(new Site(random.nextInt(4), cpus, used, used > 0 && random.nextInt(4) == 0));
      }
      List<Kind> all = IntStream.range(0, kinds).mapToObj(this::newKind).toList();
      random.ints(2 + random.nextInt(5), 0, kinds).forEach(kind -> pods.add(all.get(kind)));
    }

    private Kind newKind(int index) {
      return new Kind(
          "k" + index,
          1 + random.nextInt(3),
          random.nextInt(4) == 0 ? 1 + random.nextInt(2) : 0,
          random.nextInt(5) == 0,
          commonRule != null || random.nextInt(4) == 0 ? commonRule : newRule(2));
    }

    private Rule newRule(int depth) {
      if (depth == 0 || random.nextBoolean()) {
        return newTerm();
      }
      Rule left = newRule(depth - 1);
      Rule right = newRule(depth - 1);
      return random.nextBoolean()
          ? new Rule("(" + left.text + " and " + right.text + ")", left.test.and(right.test))
          : new Rule("(" + left.text + " or " + right.text + ")", left.test.or(right.test));
    }

    private Rule newTerm() {
      String level = List.of("node", "rack", "example.com/side").get(random.nextInt(3));
      String role = random.nextInt(3) == 0 ? "k" + random.nextInt(kinds) : null;
      String comparison = List.of("<=", "<=", ">=", "=").get(random.nextInt(4));
      int bound = (role == null ? 1 : 0) + random.nextInt(3);
      return new Rule(
          level + (role == null ? "" : "[role=" + role + "]") + comparison + bound,
          (nodes, own) -> {
            long count =
                IntStream.range(0, nodes.length)
                    .filter(other -> domain(level, nodes[other]) == domain(level, nodes[own]))
                    .filter(other -> role == null || role.equals(pods.get(other).role))
                    .count();
            return count == bound || comparison.equals(count < bound ? "<=" : ">=");
          });
    }

    private int domain(String level, int node) {
      return switch (level) {
        case "node" -> node;
        case "rack" -> sites.get(node).rack;
        default -> node % 2;
      };
    }

    PlannerRig plan() {
      PlannerRig rig = new PlannerRig();
      rig.planner.setPolicy(Policy.DEFAULT.with(new IsolationRule(List.of("default"))));
      for (int i = 0; i < sites.size(); i++) {
        Site site = sites.get(i);
        rig.planner.putNode(
            node("" + i, "r" + site.rack, cpus(site.cpus), "example.com/side", "s" + i % 2));
        if (site.used > 0) {
          PodFacts other = pod("other" + i, cpus(site.used)).on("" + i);
          rig.planner.putPod(other.annotation(Keys.ISOLATED, "" + site.isolated).info());
        }
      }
      return rig.addEach(pods.size(), this::member);
    }

    private PodFacts member(int index) {
      Kind kind = pods.get(index);
      PodFacts pod =
          pod("g" + index, cpus(kind.cpus))
              .gang("g", pods.size())
              .label("role", kind.role)
              .label("index", "" + index)
              .annotation(Keys.ISOLATED, "" + kind.isolated);
      if (kind.maxPerNode > 0) {
        pod.annotation(Keys.MAX_PER_NODE, "" + kind.maxPerNode);
      }
      return kind.rule == null ? pod : pod.annotation(Keys.CARDINALITY, kind.rule.text);
    }

    Reason expected() {
      int[] nodes = new int[pods.size()];
      if (exists(nodes, 0, false, true)) {
        return Reason.FREE_ROOM;
      }
      if (!exists(nodes, 0, true, true)) {
        return Reason.TOO_BIG;
      }
      return exists(nodes, 0, false, false) ? Reason.POD_CONSTRAINTS : Reason.NO_ROOM;
    }

    private boolean exists(int[] nodes, int next, boolean whenEmpty, boolean withLimits) {
      if (next == nodes.length) {
        return !withLimits || keepsLimits(nodes);
      }
      for (nodes[next] = 0; nodes[next] < sites.size(); nodes[next]++) {
        if (hasRoom(nodes, next + 1, whenEmpty) && exists(nodes, next + 1, whenEmpty, withLimits)) {
          return true;
        }
      }
      return false;
    }

    boolean hasRoom(int[] nodes, int placed, boolean whenEmpty) {
      int[] taken = new int[sites.size()];
      for (int pod = 0; pod < placed; pod++) {
        Site site = sites.get(nodes[pod]);
        int used = whenEmpty ? 0 : site.used;
        taken[nodes[pod]] += pods.get(pod).cpus;
        if (taken[nodes[pod]] + used > site.cpus
            || (used > 0 && (site.isolated || pods.get(pod).isolated))) {
          return false;
        }
      }
      return true;
    }

    boolean keepsLimits(int[] nodes) {
      int[] counts = new int[sites.size()];
      for (int node : nodes) {
        counts[node]++;
      }
      for (int pod = 0; pod < nodes.length; pod++) {
        Kind kind = pods.get(pod);
        if ((kind.maxPerNode > 0 && counts[nodes[pod]] > kind.maxPerNode)
            || (kind.rule != null && !kind.rule.test.test(nodes, pod))) {
          return false;
        }
      }
      return true;
    }
  }
}
