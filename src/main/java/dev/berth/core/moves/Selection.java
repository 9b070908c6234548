package dev.berth.core.moves;

import dev.berth.core.model.Resources;
import dev.berth.core.state.Work;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * Pods to move.
 *
 * @param workLost for each pod, its share of its node times the seconds that it has run
 */
record Selection(List<Pod> pods, double workLost) {
  static final Comparator<Selection> CHEAPEST_FIRST =
      Comparator.comparingInt((Selection selection) -> selection.pods().size())
          .thenComparingDouble(Selection::workLost);

  /** So a node of many small pods is not searched through. */
  private static final int MOST_STEPS = 256;

  static Selection of(List<Pod> pods, Instant now) {
    return new Selection(
        List.copyOf(pods), pods.stream().mapToDouble(pod -> workOf(pod, now)).sum());
  }

  static double workOf(Pod pod, Instant now) {
    Instant since = Objects.requireNonNullElse(pod.status().runningSince(), now);
    Resources whole = Objects.requireNonNull(pod.node()).allocatable();
    Resources own = pod.nodeRequests();
    // A pod with a GPU is there for the GPU, whatever cpu it takes beside.
    double share =
        own.names().stream()
            .filter(name -> whole.get(name) > 0 && Resources.isExtended(name) == own.hasExtended())
            .mapToDouble(name -> (double) own.get(name) / (double) whole.get(name))
            .max()
            .orElse(0);
    return share * (double) Math.max(0, Duration.between(since, now).toSeconds());
  }

  /** Sets of one node's pods that free what is lacking there, the cheapest first. */
  static List<Selection> freeing(Resources lacking, List<Pod> pods, Instant now, Work work) {
    work.spend(4L * pods.size());
    List<Pod> mostHelpFirst =
        pods.stream()
            .filter(pod -> pod.footprint().overlaps(lacking))
            .sorted(
                Comparator.comparingDouble((Pod pod) -> -helpOf(pod, lacking))
                    .thenComparingDouble(pod -> workOf(pod, now))
                    .thenComparing(Pod.BY_AGE.reversed()))
            .toList();
    Walk walk = new Walk(mostHelpFirst, work);
    walk.from(0, lacking);
    return walk.found.stream().map(set -> of(set, now)).sorted(CHEAPEST_FIRST).toList();
  }

  private static double helpOf(Pod pod, Resources lacking) {
    return lacking.names().stream()
        .mapToDouble(
            name -> Math.min(1, (double) pod.footprint().get(name) / (double) lacking.get(name)))
        .sum();
  }

  /** Depth first, so the first set is the greedy one, however early the walk is stopped. */
  private static final class Walk {
    private final List<Pod> pods;
    private final Work work;
    // What the pods from each index on would free together.
    private final Resources[] rest;
    private final List<Pod> taken = new ArrayList<>();
    private final List<List<Pod>> found = new ArrayList<>();
    private int steps;

    Walk(List<Pod> pods, Work work) {
      this.pods = pods;
      this.work = work;
      rest = new Resources[pods.size() + 1];
      rest[pods.size()] = Resources.NONE;
      for (int i = pods.size() - 1; i >= 0; i--) {
        rest[i] = rest[i + 1].plus(pods.get(i).footprint());
      }
    }

    void from(int first, Resources lacking) {
      if (lacking.isEmpty()) {
        found.add(List.copyOf(taken));
        return;
      }
      for (int i = first; i < pods.size() && lacking.fitsIn(rest[i]) && steps++ < MOST_STEPS; i++) {
        Pod pod = pods.get(i);
        work.spend(1);
        if (pod.footprint().overlaps(lacking)) {
          taken.add(pod);
          from(i + 1, lacking.shortfallIn(pod.footprint()));
          taken.remove(taken.size() - 1);
        }
      }
    }
  }
}
