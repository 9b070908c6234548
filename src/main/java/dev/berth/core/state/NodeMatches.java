package dev.berth.core.state;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Taint;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How nodes meet a pod's selectors, tolerations and preferences. A pod may have thousands of those,
 * so the answers for a large set are kept.
 */
public final class NodeMatches {
  private static final int LARGE = 32;
  private static final int MOST_KEPT = 128;
  private static final int MOST_RECOGNISED = 4_096;

  private record Match(
      NodeInfo node,
      @Nullable NodeSelector unmet,
      boolean shutOut,
      @Nullable Taint taint,
      int liking) {}

  private final Work work;
  private final Map<Object, Of> kept = new HashMap<>();
  // The pods of a workload share one object, which is slow to hash.
  private final IdentityHashMap<Constraints, Of> recognised = new IdentityHashMap<>();

  NodeMatches(Work work) {
    this.work = work;
  }

  /** How many different large sets these pods have. */
  public static long largeSetsAmong(List<Pod> pods) {
    Set<Constraints> objects = Collections.newSetFromMap(new IdentityHashMap<>());
    return pods.stream()
        .map(Pod::constraints)
        .filter(objects::add)
        .filter(each -> each.sizeOfNodeRules() >= LARGE)
        .map(NodeMatches::nodeRulesOf)
        .distinct()
        .count();
  }

  private static Object nodeRulesOf(Constraints all) {
    return List.of(all.nodeSelectors(), all.tolerations(), all.preferredNodes());
  }

  public Of of(Constraints constraints) {
    Of known = recognised.get(constraints);
    if (known != null) {
      return known;
    }
    Of fresh = new Of(constraints);
    if (fresh.size < LARGE) {
      return fresh;
    }
    if (kept.size() == MOST_KEPT || recognised.size() == MOST_RECOGNISED) {
      kept.clear();
      recognised.clear();
      work.noteLoss();
    }
    work.add(fresh.size);
    Of shared = kept.computeIfAbsent(nodeRulesOf(constraints), unused -> fresh);
    recognised.put(constraints, shared);
    return shared;
  }

  /** The answers for one set. */
  public final class Of {
    private final Constraints constraints;
    private final int size;
    private final Map<Node, Match> matches = new HashMap<>();
    private @Nullable Boolean mayUseClosedNodes;

    private Of(Constraints constraints) {
      this.constraints = constraints;
      size = constraints.sizeOfNodeRules();
    }

    public @Nullable NodeSelector unmetSelector(Node node) {
      work.spend(1 + (size < LARGE ? size / 2 : 0));
      return size < LARGE ? constraints.unmetSelector(node.info()) : matchOf(node).unmet();
    }

    public boolean mayUseClosedNodes() {
      if (mayUseClosedNodes == null) {
        mayUseClosedNodes = constraints.mayUseClosedNodes();
      }
      return mayUseClosedNodes;
    }

    public boolean isShutOutOf(Node node) {
      return size < LARGE ? constraints.isShutOutOf(node.info()) : matchOf(node).shutOut();
    }

    public @Nullable Taint forbiddingTaint(Node node) {
      return size < LARGE ? constraints.forbiddingTaint(node.info()) : matchOf(node).taint();
    }

    public int liking(Node node) {
      work.spend(1 + (size < LARGE ? size / 2 : 0));
      return size < LARGE ? constraints.liking(node.info()) : matchOf(node).liking();
    }

    @SuppressWarnings("ReferenceEquality") // A node that changes gets a new object.
    private Match matchOf(Node node) {
      NodeInfo info = node.info();
      Match match = matches.get(node);
      if (match == null || match.node() != info) {
        match =
            new Match(
                info,
                constraints.unmetSelector(info),
                constraints.isShutOutOf(info),
                constraints.forbiddingTaint(info),
                constraints.liking(info));
        matches.put(node, match);
        work.keep(size / 2);
      }
      return match;
    }
  }
}
