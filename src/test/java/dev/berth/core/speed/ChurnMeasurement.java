package dev.berth.core.speed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.kube.translate.PodTranslator;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Whether the heap grows while a large cluster replaces all of its pods, on a simulated clock. */
class ChurnMeasurement {
  private static final int NODES = 5_000;
  private static final int QUEUES = 50;
  private static final int JOBS = 150_000 / LargeCluster.JOB_SIZE;
  private static final int JOBS_A_SECOND = 3;
  private static final int MINUTES = 70;

  private final PodTranslator translator = new PodTranslator(List.of("berth"), List.of());
  private final Deque<List<PodRef>> running = new ArrayDeque<>();
  private Instant now = Facts.START;
  private final Planner planner = new Planner(() -> now, new FakeOutbox());
  private int jobs;

  @Test
  void theHeapDoesNotGrowInAnHour() {
    LargeCluster.queues(QUEUES, NODES).forEach(planner::putQueue);
    LargeCluster.nodes(NODES).forEach(planner::putNode);
    while (jobs < JOBS) {
      List<PodInfo> job = newJob();
      job.forEach(planner::putPod);
      running.add(job.stream().map(PodInfo::ref).toList());
    }
    List<Long> heaps = new ArrayList<>();
    for (int second = 1; second <= 60 * MINUTES; second++) {
      now = now.plusSeconds(1);
      IntStream.range(0, JOBS_A_SECOND).forEach(unused -> replaceTheOldestJob());
      if (second % 300 == 1) {
        haveAPodRefused(second);
      }
      if (second % 600 == 0) {
        heaps.add(liveMebibytes());
      }
    }
    System.out.println("MiB live, every ten minutes: " + heaps);

    // The first ten minutes fill the bounded records.
    assertThat(heaps.get(heaps.size() - 1))
        .isLessThanOrEqualTo(heaps.get(0) * 102 / 100)
        .isLessThan(512);
    assertThat(planner.queueReports().stream().mapToInt(QueueReport::boundPods).sum())
        .isEqualTo(150_000);
  }

  private void replaceTheOldestJob() {
    List<PodRef> oldest = running.remove();
    oldest.forEach(planner::removePod);
    String name = oldest.get(0).name();
    planner.removeController(
        oldest.get(0).namespace(), "Job", name.substring(0, name.lastIndexOf('-')));
    List<PodInfo> job = newJob().stream().map(pod -> pod.withStatus(PodStatus.NEW)).toList();
    job.forEach(planner::putPod);
    planner.plan(() -> {});
    for (PodInfo pod : job) {
      String held = new Lookup(planner).clearedNodeOf(pod.ref());
      planner.putPod(
          pod.withStatus(
              PodStatus.running(planner.filter(pod, List.of(held)).passed().get(0), now)));
    }
    running.add(job.stream().map(PodInfo::ref).toList());
  }

  /** This has the whole cluster ranked. */
  private void haveAPodRefused(int second) {
    PodInfo whole =
        Facts.pod("whole-" + second, LargeCluster.request(64_000, 512, 8))
            .in("team-0")
            .neverEvicts()
            .info();
    planner.putPod(whole);
    planner.skipPauseBetweenReviews();
    planner.plan(() -> {});
    planner.removePod(whole.ref());
  }

  private List<PodInfo> newJob() {
    int job = jobs++;
    String namespace = "team-" + job % QUEUES;
    planner.putController(
        new ControllerInfo(namespace, "Job", "train-" + job, now, LargeCluster.JOB_SIZE));
    return IntStream.range(0, LargeCluster.JOB_SIZE)
        .mapToObj(
            i ->
                RealisticPods.running(
                    namespace,
                    "train-" + job,
                    i,
                    LargeCluster.nodeName((job * LargeCluster.JOB_SIZE + i) % NODES),
                    now))
        .map(translator::translate)
        .toList();
  }

  private static long liveMebibytes() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed() >> 20;
  }
}
