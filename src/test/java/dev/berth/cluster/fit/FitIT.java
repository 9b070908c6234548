package dev.berth.cluster.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.berth.cluster.fit.Shrinker.Difference;
import dev.berth.cluster.fit.Stage.Verdicts;
import dev.berth.core.model.PodSpec;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Programs;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAntiAffinity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Berth finds the same nodes feasible as the real kube-scheduler does. */
class FitIT {
  private static final long FIRST_SEED = Long.getLong("berth.fit.firstSeed", 0);
  private static final int SEEDS = Integer.getInteger("berth.fit.seeds", 4);
  private static final UnaryOperator<PodSpec> TRULY = UnaryOperator.identity();

  private static Stage stage;
  private static int minorVersion;

  @BeforeAll
  static void startTheControlPlane() throws Programs.UnavailableException {
    try {
      stage = new Stage(Programs.find(System.err::println));
      minorVersion = stage.minorVersion();
    } catch (Programs.UnavailableException missing) {
      assumeTrue(Boolean.getBoolean("berth.sandbox.required"), missing.getMessage());
      throw missing;
    }
  }

  @AfterAll
  static void stopIt() {
    if (stage != null) {
      stage.close();
    }
  }

  @Test
  void randomPodsFitTheSameNodes() {
    long start = System.nanoTime();
    int fitting = 0;
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      RandomCase random = RandomCase.of(seed, minorVersion);
      stage.build(random.cluster());
      for (Verdicts verdicts : stage.judge(random.probes(), TRULY)) {
        if (verdicts.differ() && stage.judgeAfresh(verdicts.probe(), TRULY).differ()) {
          Difference found = new Difference(random.cluster(), verdicts);
          fail("Seed %d on 1.%d: %s", seed, minorVersion, Shrinker.shrink(stage, TRULY, found));
        }
        fitting += verdicts.stock().isEmpty() ? 0 : 1;
      }
    }
    System.out.printf(
        "No difference on 1.%d in %d pods, of which %d fit some node, in %d s%n",
        minorVersion,
        SEEDS * RandomCase.PROBES,
        fitting,
        Duration.ofNanos(System.nanoTime() - start).toSeconds());
    assertThat(fitting).isPositive();
  }

  @Test
  void aPlannerThatOverlooksAnyOneRuleIsFoundOut() {
    List<UnaryOperator<PodSpec>> unnoticed = new ArrayList<>(List.of(Oversight.values()));
    for (long seed = 0; seed < 10 && !unnoticed.isEmpty(); seed++) {
      RandomCase random = RandomCase.of(seed, minorVersion);
      stage.build(random.cluster());
      stage.judge(random.probes(), TRULY);
      for (Pod probe : random.probes()) {
        unnoticed.removeIf(fault -> stage.judgeAgain(probe, FitContext.NOW, fault).differ());
      }
    }

    assertThat(unnoticed).isEmpty();
  }

  @Test
  void aDifferenceIsCutDownToWhatCausesIt() {
    Pod holder = onPort(resident("holder", "n1"));
    Node node = FakeNode.named("n1").build();
    List<HasMetadata> cluster =
        List.of(FakeNode.named("n0").build(), node, holder, resident("bystander", "n1"));
    Pod probe = onPort(RandomCase.pod("probe"));
    probe.getSpec().setNodeSelector(Map.of("kubernetes.io/os", "linux"));
    stage.build(cluster);
    Difference found = new Difference(cluster, stage.judge(List.of(probe), Oversight.PORTS).get(0));

    Difference smallest = Shrinker.shrink(stage, Oversight.PORTS, found);

    assertThat(smallest.cluster()).containsExactly(node, holder);
    assertThat(smallest.verdicts().probe().getSpec())
        .isEqualTo(onPort(RandomCase.pod("probe")).getSpec());
    assertThat(smallest).asString().startsWith("kube-scheduler finds [] feasible, and Berth [n1]");
  }

  @Test
  void whereVersionsReadANamespaceSelectorDifferentlyBerthEvictsOnlyWhereAllAgree() {
    Pod exempt = resident("exempt", "n0");
    exempt.getMetadata().setNamespace("green");
    Pod probe = RandomCase.pod("probe");
    Aspect.affinityOf(probe)
        .setPodAntiAffinity(
            Manifests.read(
                """
                requiredDuringSchedulingIgnoredDuringExecution:
                  - topologyKey: kubernetes.io/hostname
                    labelSelector: {}
                    namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [b]}]}
                """,
                PodAntiAffinity.class));
    stage.build(List.of(FakeNode.named("n0").build(), FakeNode.named("n1").build(), exempt));

    Verdicts inFreeRoom = stage.judge(List.of(probe), TRULY).get(0);

    assertThat(inFreeRoom.stock()).isEqualTo(minorVersion < 34 ? Set.of("n0", "n1") : Set.of("n1"));
    assertThat(inFreeRoom.berth()).containsExactly("n0", "n1");
    assertThat(stage.judgeAgain(probe, FitContext.SOON, TRULY).berth()).containsExactly("n1");
  }

  private static Pod resident(String name, String node) {
    Pod pod = RandomCase.pod(name);
    pod.getSpec().setNodeName(node);
    return pod;
  }

  private static Pod onPort(Pod pod) {
    pod.getSpec()
        .getContainers()
        .get(0)
        .getPorts()
        .add(new ContainerPortBuilder().withContainerPort(80).withHostPort(80).build());
    return pod;
  }
}
