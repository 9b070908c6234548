package dev.berth.cluster.fit;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Gpus;
import dev.berth.cluster.Workload;
import dev.berth.cluster.fit.Shrinker.Difference;
import dev.berth.cluster.fit.Stage.Verdicts;
import dev.berth.core.model.PodSpec;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Features;
import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAntiAffinity;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;

/** Berth finds the same nodes feasible as the real kube-scheduler does. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FitIT {
  private static final String WITH_CONTROLLERS = "with-controllers";
  private static final long FIRST_SEED = Long.getLong("berth.fit.firstSeed", 0);
  private static final int SEEDS = Integer.getInteger("berth.fit.seeds", 4);
  private static final UnaryOperator<PodSpec> TRULY = UnaryOperator.identity();

  private static Sandbox sandbox;
  private static Stage stage;
  private static int minorVersion;

  @BeforeAll
  static void startTheControlPlane() throws Programs.UnavailableException, IOException {
    try {
      Programs programs = Programs.find(System.err::println);
      minorVersion = minorVersionOf(programs);
      sandbox =
          Sandbox.start(programs, minorVersion < 34 ? Features.DEFAULT : Features.ALPHA_DEVICES);
    } catch (Programs.UnavailableException missing) {
      assumeTrue(Boolean.getBoolean("berth.sandbox.required"), missing.getMessage());
      throw missing;
    }
  }

  private static int minorVersionOf(Programs programs) throws IOException {
    Process server =
        new ProcessBuilder(programs.path("kube-apiserver").toString(), "--version").start();
    try (InputStream output = server.getInputStream()) {
      return Integer.parseInt(new String(output.readAllBytes(), UTF_8).split("\\.", -1)[1]);
    }
  }

  /** The stage stops the controllers, which one test needs. */
  @BeforeEach
  void setTheStage(TestInfo test) {
    if (stage == null && !test.getTags().contains(WITH_CONTROLLERS)) {
      stage = new Stage(sandbox);
    }
  }

  @AfterAll
  static void stopIt() {
    try {
      Optional.ofNullable(stage).ifPresent(Stage::close);
    } finally {
      Optional.ofNullable(sandbox).ifPresent(Sandbox::close);
    }
  }

  /** It is here because no other class's control plane has the gate. */
  @Test
  @Order(0)
  @Tag(WITH_CONTROLLERS)
  void aPlainRequestRunsOnTheGpusOfASliceAndCountsOnce() {
    assumeTrue(sandbox.hasDevices(), "this version has no resource.k8s.io/v1");
    Cluster.on(
        sandbox,
        cluster -> {
          cluster.create(FakeNode.named("n1").build(), Gpus.deviceClass(), Gpus.slice("n1", 3));
          cluster.declare(
              queue("guest").max(FakeNode.GPU, 2), queue("owner").guarantee(FakeNode.GPU, 2));
          Workload borrower = Workload.named("guest", "inference").gpus(1);
          Workload owner = Workload.named("owner", "training").gpus(2);

          cluster.create(borrower.deployment(3));
          assertThat(cluster.awaitRunning(borrower, 2))
              .allMatch(pod -> pod.getStatus().getExtendedResourceClaimStatus() != null);
          assertThat(cluster.awaitEvent(borrower, "AtMaximum")).contains("may use 2");
          cluster.create(owner.job(1));

          cluster.awaitRunning(owner, 1);
          cluster.probe();
          assertThat(cluster.history().of(borrower, TERMINATING)).hasSize(1);
          assertThat(cluster.history().of(borrower, BOUND)).hasSize(2);
        });
  }

  @Test
  void randomPodsFitTheSameNodes() {
    long start = System.nanoTime();
    List<Long> differing = new ArrayList<>();
    int fitting = 0;
    int claiming = 0;
    int claimingAndFitting = 0;
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      RandomCase random = RandomCase.of(seed, minorVersion);
      stage.build(random.cluster());
      for (Verdicts verdicts : stage.judge(random.probes(), TRULY)) {
        if (verdicts.differ() && stage.judgeAfresh(verdicts.probe(), TRULY).differ()) {
          Difference found = new Difference(random.cluster(), verdicts);
          System.out.printf(
              "Seed %d on 1.%d: %s%n", seed, minorVersion, Shrinker.shrink(stage, TRULY, found));
          differing.add(seed);
          break;
        }
        fitting += verdicts.stock().isEmpty() ? 0 : 1;
        if (!verdicts.probe().getSpec().getResourceClaims().isEmpty()) {
          claiming++;
          claimingAndFitting += verdicts.stock().isEmpty() ? 0 : 1;
        }
      }
    }
    assertThat(differing).as("the seeds whose differences are printed above").isEmpty();
    System.out.printf(
        "No difference on 1.%d in %d pods, of which %d fit some node, in %d s. Of %d with device claims, %d fit%n",
        minorVersion,
        SEEDS * RandomCase.PROBES,
        fitting,
        Duration.ofNanos(System.nanoTime() - start).toSeconds(),
        claiming,
        claimingAndFitting);
    assertThat(fitting).isPositive();
  }

  @Test
  void aPlannerThatOverlooksAnyOneRuleIsFoundOut() {
    List<UnaryOperator<PodSpec>> unnoticed = new ArrayList<>(List.of(Oversight.values()));
    unnoticed.removeIf(fault -> fault == Oversight.DEVICES && !sandbox.hasDevices());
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
