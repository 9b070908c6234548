package dev.berth.kube.watch;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.kube.watch.VolumeYaml.DRIVER;
import static dev.berth.kube.watch.VolumeYaml.NO_PROVISIONER;
import static dev.berth.kube.watch.VolumeYaml.attachment;
import static dev.berth.kube.watch.VolumeYaml.boundClaim;
import static dev.berth.kube.watch.VolumeYaml.claim;
import static dev.berth.kube.watch.VolumeYaml.limit;
import static dev.berth.kube.watch.VolumeYaml.local;
import static dev.berth.kube.watch.VolumeYaml.pod;
import static dev.berth.kube.watch.VolumeYaml.storageClass;
import static dev.berth.kube.watch.VolumeYaml.volume;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.report.PlanSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Pods with random volumes come, start and are evicted. After each step the plan must be at rest,
 * and a plain count must find that its holds fit.
 */
class RandomVolumesTest {
  private static final List<String> NODES = List.of("n0", "n1", "n2");
  private static final int SHARED_VOLUMES = 5;
  private static final int LIMIT = 2;
  private static final String ALONE = "alone";

  @Test
  void holdsFitAndThePlanComesToRest() {
    int evictions = 0;
    for (int seed = 0; seed < Integer.getInteger("berth.seeds", 8); seed++) {
      Story story = new Story(seed);
      IntStream.range(0, 40).forEach(story::step);
      evictions += story.evictions;
    }
    assertThat(evictions).isPositive();
  }

  private static final class Story {
    private final int seed;
    private final Random random;
    private final StorageRig cluster = new StorageRig();
    private final Map<String, PodInfo> pods = new LinkedHashMap<>();
    private int evictions;

    Story(int seed) {
      this.seed = seed;
      random = new Random(seed);
      String once = "accessModes: [ReadWriteOncePod], volumeName: " + ALONE;
      cluster.apply(
          storageClass("local", NO_PROVISIONER, ""), volume(ALONE), claim(ALONE, "", "", once));
      for (String name : NODES) {
        cluster.rig.nodes(node(name, "r", cpus(4)));
        cluster.apply(limit(name, DRIVER, LIMIT), local("local-" + name, "local", name, ""));
      }
      for (int i = 0; i < SHARED_VOLUMES; i++) {
        cluster.apply(volume("v" + i), boundClaim("v" + i));
      }
      cluster.apply(attachment("v0", "n0", seed % 3 == 0 ? "detachError: {}" : ""));
    }

    void step(int number) {
      PlanSnapshot plan = cluster.planner.snapshot();
      switch (random.nextInt(4)) {
        case 0 -> matching(pod -> mayStart(pod, plan)).forEach(pod -> start(pod, plan));
        case 1 -> matching(pod -> plan.victims().contains(pod.ref().uid())).forEach(this::evict);
        case 2 ->
            matching(pod -> !pod.status().isLive() && random.nextBoolean()).forEach(this::remove);
        default -> submit("w" + number);
      }
      PlanSnapshot next = cluster.rig.after(Duration.ofSeconds(1)).planner.snapshot();
      assertThat(cluster.rig.faults).as("seed %d", seed).isEmpty();
      requireFit(
          next, "soon", pod -> pod.status().isLive() && !next.victims().contains(pod.ref().uid()));
      requireFit(next, "now", pod -> pod.status().node() != null || mayStart(pod, next));
    }

    private void submit(String workload) {
      int size = random.nextInt(4) == 0 ? 2 : 1;
      String priority = "priority: " + random.nextInt(5);
      for (int i = 0; i < size; i++) {
        String name = workload + "-" + i;
        Set<String> claims = new TreeSet<>();
        random.ints(random.nextInt(3), 0, SHARED_VOLUMES).forEach(each -> claims.add("v" + each));
        int kind = random.nextInt(6);
        if (kind == 0) {
          claims.add(ALONE);
        } else if (kind == 1) {
          claims.add(name);
          cluster.apply(claim(name, "local"));
        }
        String volumes = claims.stream().map(VolumeYaml::using).collect(Collectors.joining(","));
        PodInfo info = cluster.podOf(pod(name, volumes, priority));
        // In every other story the pods are old enough to have nodes held for them.
        put(
            info.recreated(info.ref(), seed % 2 == 0 ? Facts.START : Instant.EPOCH, null)
                .withLabel(Keys.WORKLOAD, workload)
                .withAnnotation(Keys.MIN_PODS, Integer.toString(size)));
      }
    }

    private void requireFit(PlanSnapshot plan, String when, Predicate<PodInfo> counted) {
      List<String> all = new ArrayList<>();
      for (String node : NODES) {
        List<String> claims =
            matching(counted.and(pod -> node.equals(nodeOf(pod, plan)))).stream()
                .flatMap(pod -> pod.spec().constraints().claims().stream())
                .toList();
        assertThat(claims.stream().filter(claim -> !claim.startsWith("w")).distinct())
            .as("attached to %s %s, with seed %d", node, when, seed)
            .hasSizeLessThanOrEqualTo(LIMIT);
        assertThat(claims.stream().filter(claim -> claim.startsWith("w")))
            .as("on the local volume of %s %s, with seed %d", node, when, seed)
            .hasSizeLessThanOrEqualTo(1);
        all.addAll(claims);
      }
      assertThat(all.stream().filter(ALONE::equals))
          .as("%s, with seed %d", when, seed)
          .hasSizeLessThanOrEqualTo(1);
    }

    private static String nodeOf(PodInfo pod, PlanSnapshot plan) {
      PlanSnapshot.HoldView hold = plan.holds().get(pod.ref().uid());
      return hold == null ? pod.status().node() : hold.node();
    }

    private static boolean mayStart(PodInfo pod, PlanSnapshot plan) {
      return plan.holds().containsKey(pod.ref().uid())
          && !plan.waits().containsKey(pod.ref().uid());
    }

    private List<PodInfo> matching(Predicate<PodInfo> test) {
      return pods.values().stream().filter(test).toList();
    }

    private void start(PodInfo pod, PlanSnapshot plan) {
      put(pod.withStatus(PodStatus.running(nodeOf(pod, plan), Facts.START.minusSeconds(3600))));
      if (hasALocalClaim(pod)) {
        String name = pod.ref().name();
        String node = nodeOf(pod, plan);
        cluster.give(
            local("local-" + node, "local", node, "claimRef: {name: " + name + "}"),
            claim(name, "local", "", "volumeName: local-" + node));
      }
    }

    private static boolean hasALocalClaim(PodInfo pod) {
      return pod.spec().constraints().claims().contains(pod.ref().name());
    }

    private void evict(PodInfo pod) {
      evictions++;
      put(pod.withStatus(pod.status().deletedBy(Facts.START.plusSeconds(90))));
    }

    private void put(PodInfo pod) {
      pods.put(pod.ref().uid(), pod);
      cluster.planner.putPod(pod);
    }

    private void remove(PodInfo pod) {
      pods.remove(pod.ref().uid());
      cluster.planner.removePod(pod.ref());
      if (hasALocalClaim(pod)) {
        String node = pod.status().node();
        cluster.give(local("local-" + node, "local", node, ""));
      }
    }
  }
}
