package dev.berth.core.speed;

import dev.berth.core.Facts;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The facts of a large cluster: racks of 40 nodes with 64 cores, 512Gi and 8 GPUs. */
public final class LargeCluster {
  public static final int JOB_SIZE = 16;
  private static final int RACK_SIZE = 40;

  private LargeCluster() {}

  public static String nodeName(int index) {
    return "node-" + index;
  }

  public static List<NodeInfo> nodes(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> Facts.node(nodeName(i), "rack-" + i / RACK_SIZE, request(64_000, 512, 8)))
        .toList();
  }

  public static Resources request(long cpuMillis, long memoryGi, long gpus) {
    return Resources.of(
        Map.of(Resources.CPU, cpuMillis, Resources.MEMORY, memoryGi << 30, Facts.GPU, gpus));
  }

  /** Each is guaranteed an equal part of the cluster, and takes the namespace of its name. */
  public static List<QueueSpec> queues(int count, int nodes) {
    Resources part = request(64_000L * nodes / count, 512L * nodes / count, 8L * nodes / count);
    return IntStream.range(0, count)
        .mapToObj(i -> Facts.queue("team-" + i, part, Resources.NONE))
        .toList();
  }

  /** Running pods of uneven sizes and ages, in jobs, that take about 70% of the cluster. */
  public static Stream<PodInfo> running(int pods, int nodes, int queues) {
    Random random = new Random(1);
    int perNode = Math.max(1, pods / nodes);
    return IntStream.range(0, pods)
        .mapToObj(
            i -> {
              int job = i / JOB_SIZE;
              double part = (0.4 + 0.6 * random.nextDouble()) / perNode;
              Resources request =
                  request(
                      (long) (64_000 * part),
                      (long) (512 * part),
                      i < nodes ? random.nextInt(3, 9) : 0);
              return Facts.pod("running-" + i, request)
                  .in("team-" + job % queues)
                  .workload("running-" + job)
                  .aged(4_000 + job * 7919 % 50_000)
                  .on(nodeName(i % nodes))
                  .info();
            });
  }
}
