package dev.berth.bench;

import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The benchmark's nodes, and how few racks its jobs could take on them. */
final class Racks {

  /** The label of the first nodes, which have room for one job. */
  static final String POOL = "pool";

  private Racks() {}

  /**
   * In the order in which they are to be created, which is the one that kube-scheduler samples in.
   */
  static List<Node> nodes(Settings settings, boolean interleaved) {
    Comparator<Integer> order =
        Comparator.comparingInt(index -> interleaved ? index % Settings.RACK_SIZE : 0);
    return IntStream.range(0, settings.nodes())
        .boxed()
        .sorted(order)
        .map(
            index -> {
              // The API server lists nodes by name, so their names follow the same order.
              int place =
                  interleaved
                      ? index % Settings.RACK_SIZE * settings.racks() + index / Settings.RACK_SIZE
                      : index;
              String rack = "rack-" + index / Settings.RACK_SIZE;
              return FakeNode.named(String.format(Locale.ROOT, "node-%05d-%s", place, rack))
                  .rack(rack)
                  .label(POOL, Boolean.toString(index < Settings.JOB_SIZE / 2))
                  .cpu(Integer.toString(Settings.NODE_CORES))
                  .memory(4 * Settings.NODE_CORES + "Gi")
                  .build();
            })
        .toList();
  }

  static String rackOf(String node) {
    return node.substring(node.indexOf("rack-"));
  }

  /** A lower bound on the mean: as many jobs as racks hold whole take one, and the others two. */
  static double fewestPerJob(Collection<Integer> podsThatFitByRack, int jobs) {
    int whole =
        Math.min(jobs, podsThatFitByRack.stream().mapToInt(pods -> pods / Settings.JOB_SIZE).sum());
    return (whole + 2.0 * (jobs - whole)) / jobs;
  }
}
