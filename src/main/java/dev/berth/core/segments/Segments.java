package dev.berth.core.segments;

import dev.berth.core.model.workload.Segment;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sorts pods into their segments, and nodes into the domains that those choose from. */
public final class Segments {
  private Segments() {}

  public static boolean anyAmong(List<Pod> pods) {
    return firstAmong(pods) != null;
  }

  public static @Nullable Segment firstAmong(List<Pod> pods) {
    for (Pod pod : pods) {
      if (pod.segment() != null) {
        return pod.segment();
      }
    }
    return null;
  }

  /** The first rule among the pods, in words. */
  public static @Nullable String ruleOf(List<Pod> pods) {
    Segment first = firstAmong(pods);
    return first == null ? null : first.rule();
  }

  /** Each segment's pods, and alone each pod that is in none, in the order of their first pods. */
  public static List<List<Pod>> runsOf(List<Pod> pods) {
    Map<Object, List<Pod>> runs = new LinkedHashMap<>();
    for (Pod pod : pods) {
      runs.computeIfAbsent(
              Objects.<Object>requireNonNullElse(pod.segment(), pod), unused -> new ArrayList<>(1))
          .add(pod);
    }
    return new ArrayList<>(runs.values());
  }

  /** The same in the order to place them: those whose domain is settled, and then the longest. */
  public static List<List<Pod>> hardestFirst(List<Pod> pods) {
    List<List<Pod>> runs = runsOf(pods);
    runs.sort(
        Comparator.comparing((List<Pod> run) -> !isSettled(run.get(0)))
            .thenComparingInt(run -> -run.size()));
    return runs;
  }

  private static boolean isSettled(Pod pod) {
    return pod.segment() != null && !Home.isOpenFor(pod);
  }

  /** Whether the pods of the run have yet to agree on a domain. */
  public static boolean mustChoose(List<Pod> run) {
    return run.size() > 1 && Home.isOpenFor(run.get(0));
  }

  /** Leaves out the nodes that lack the level. */
  public static Map<Object, List<Node>> byDomain(Collection<Node> nodes, String level) {
    Map<Object, List<Node>> domains = new LinkedHashMap<>();
    for (Node node : nodes) {
      Object domain = node.labelledAt(level);
      if (domain != null) {
        domains.computeIfAbsent(domain, unused -> new ArrayList<>()).add(node);
      }
    }
    return domains;
  }
}
