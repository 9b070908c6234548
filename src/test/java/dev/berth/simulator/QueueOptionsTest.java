package dev.berth.simulator;

import static dev.berth.core.Facts.cpus;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueOptionsTest {
  private static QueueOptions options(String yaml) {
    try {
      QueueResource.Spec spec = new YAMLMapper().readValue(yaml, QueueResource.Spec.class);
      return Specs.queue("lab", Instant.EPOCH, spec).options();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Queue lab(int guaranteedCores, String yaml) {
    return owedCpu("lab", guaranteedCores * 1_000L).options(options(yaml));
  }

  private static Workload job(String name, int pods) {
    return Workload.job("lab", name, pods).cpu(1).serviceAccount(name);
  }

  /** They arrive in this order and compete, since the nodes come last. */
  private static Simulation compete(int cores, Queue queue, List<Workload> workloads) {
    Simulation simulation = PromiseChecker.simulation(1).apply(queue);
    workloads.forEach(workload -> simulation.submit(workload).runFor(Duration.ofSeconds(2)));
    return simulation.add(Nodes.named("n", 1).cpu(cores)).runUntilQuiet();
  }

  private static Simulation inTurn(Simulation simulation, Workload... workloads) {
    for (Workload workload : workloads) {
      simulation.submit(workload).runUntilQuiet();
    }
    return simulation;
  }

  private static List<Integer> running(Simulation simulation, List<Workload> workloads) {
    return workloads.stream().map(each -> simulation.view().running(each).size()).toList();
  }

  private static List<String> waits(Simulation simulation) {
    return simulation.view().plan().waits().values().stream()
        .map(Refusal::detail)
        .distinct()
        .toList();
  }

  @Test
  void thePromisesHoldInRandomStories() {
    int first = Integer.getInteger("berth.simulator.first", 0);
    List<Reason> reasons =
        IntStream.range(first, first + Integer.getInteger("berth.simulator.seeds", 20))
            .mapToObj(seed -> RandomCluster.play(seed, Set.of(RandomCluster.Extra.OPTIONS)))
            .flatMap(run -> run.decisions().stream().map(Decision::reason))
            .distinct()
            .toList();

    assertThat(reasons)
        .contains(
            Reason.RUNNING_LIMIT,
            Reason.TOO_MANY_WORKLOADS,
            Reason.USER_LIMIT,
            Reason.POD_TOO_LARGE,
            Reason.NOT_ENTITLED,
            Reason.RECLAIM);
  }

  /** The figures of YARN's user limit, for a guarantee of 120 and a minimum of 25%. */
  @ParameterizedTest
  @CsvSource({"1, 120", "2, 60 60", "3, 40 40 40", "4, 30 30 30 30", "5, 30 30 30 30 0"})
  void usersGetEqualPartsDownToTheMinimumShare(int users, String cores) {
    List<Workload> all =
        IntStream.range(0, users)
            .mapToObj(i -> Workload.job("lab", "u" + i, 12).cpu(10).serviceAccount("u" + i))
            .toList();
    Queue queue = lab(120, "users: {by: ServiceAccount, minimumShare: 25%, limitFactor: 1}");

    assertThat(running(compete(120, queue, all), all))
        .map(pods -> Integer.toString(10 * pods))
        .containsExactly(cores.split(" ", -1));
  }

  @Test
  void whatASmallUserLeavesIsSplitByWeight() {
    List<Workload> all = List.of(job("ann", 10), job("bob", 10), job("cy", 1));
    Queue queue = lab(10, "users: {by: ServiceAccount, minimumShare: 0%, weights: {lab/bob: 2}}");

    assertThat(running(compete(10, queue, all), all)).containsExactly(3, 6, 1);
  }

  @Test
  void aUserAtItsLimitLeavesTheRestOfTheGuaranteeToOthers() {
    Simulation simulation =
        cluster(
            Nodes.named("n", 1).cpu(4), lab(4, "users: {by: ServiceAccount, limitFactor: 0.5}"));
    Workload ann = job("ann", 4);
    Workload guest = Workload.job("guest", "guest", 2).cpu(1);
    inTurn(simulation, ann, guest);
    assertThat(waits(simulation))
        .containsExactly("user lab/ann of queue lab may use 2 cpu, uses 2, and this asks for 1");

    Workload bob = job("bob", 2);
    inTurn(simulation, bob);
    assertThat(running(simulation, List.of(ann, bob, guest))).containsExactly(2, 2, 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          limits: {runningWorkloads: 1} | RUNNING_LIMIT | queue lab may run 1 workload at once, and runs 1
          users: {runningWorkloads: 1} | RUNNING_LIMIT | user lab of queue lab may run 1 workload at once, and runs 1
          limits: {workloads: 1} | TOO_MANY_WORKLOADS | queue lab may have 1 workload, and this one is newer
          users: {workloads: 1} | TOO_MANY_WORKLOADS | user lab of queue lab may have 1 workload, and this one is newer
          """)
  void aWorkloadBeyondACountStartsWhenAnotherEnds(String yaml, Reason reason, String detail) {
    Workload first = job("first", 2);
    Workload second = job("second", 2);
    Simulation simulation =
        inTurn(cluster(Nodes.named("n", 1).cpu(8), lab(8, yaml)), first, second);
    assertThat(simulation.view().reasons(second)).containsExactly(reason);
    assertThat(waits(simulation)).containsExactly(detail);

    simulation.restart().delete(first).runUntilQuiet();
    assertThat(simulation.view().running(second)).hasSize(2);
  }

  @Test
  void aParentCountsTheWorkloadsOfAllItsChildren() {
    Simulation simulation =
        cluster(
            Nodes.named("n", 1).cpu(8),
            Queue.named("org").options(options("limits: {runningWorkloads: 1}")),
            Queue.named("lab").under("org"),
            Queue.named("shop").under("org"));
    inTurn(simulation, job("first", 1), Workload.job("shop", "second", 1).cpu(1));

    assertThat(waits(simulation))
        .containsExactly("queue org may run 1 workload at once, and runs 1");
  }

  @Test
  void aChangeOfAParentsOptionsReachesPodsThatExist() {
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(2), Queue.named("org"), Queue.named("lab").under("org"));
    Workload low = job("low", 2).priority(5);
    Workload plain = job("plain", 2);
    inTurn(simulation, low, plain);
    simulation.apply(Queue.named("org").options(options("defaultPriority: 10")));
    simulation.runFor(Duration.ofMinutes(10)).runUntilQuiet();

    assertThat(running(simulation, List.of(low, plain))).containsExactly(0, 2);
  }

  @Test
  void loweringALimitEvictsNothing() {
    List<Workload> all = List.of(job("ann", 2), job("bob", 2));
    Simulation simulation = compete(4, lab(4, "{}"), all);
    simulation.apply(lab(4, "{limits: {workloads: 0}, users: {limitFactor: 0.1}}")).runUntilQuiet();

    assertThat(running(simulation, all)).containsExactly(2, 2);
    assertThat(simulation.view().evictions()).isEmpty();
  }

  @Test
  void aPodAboveTheLargestWaitsUntilTheLimitIsRaised() {
    Workload big = Workload.job("lab", "big", 1).cpu(4);
    Simulation simulation =
        inTurn(cluster(Nodes.named("n", 1).cpu(8), lab(8, "limits: {largestPod: {cpu: 3}}")), big);
    assertThat(simulation.view().reasons(big)).containsExactly(Reason.POD_TOO_LARGE);

    simulation.apply(lab(8, "limits: {largestPod: {cpu: 4}}")).runUntilQuiet();
    assertThat(simulation.view().running(big)).hasSize(1);
  }

  @Test
  void aQueueMaySetItsOwnShareForDrivers() {
    List<Workload> all =
        IntStream.range(0, 4)
            .mapToObj(i -> Workload.spark("lab", "s" + i, cpus(1), 1).cpu(1))
            .toList();

    assertThat(running(compete(10, lab(10, "limits: {driversShare: 20%}"), all), all))
        .containsExactly(2, 2, 0, 0);
  }

  @ParameterizedTest
  @CsvSource({"Fifo, 6, 0", "Fair, 3, 3"})
  void theOrderSharesWhatAHigherPriorityLeaves(String order, int older, int newer) {
    List<Workload> all = List.of(job("older", 6), job("newer", 6), job("urgent", 2).priority(1));

    assertThat(running(compete(8, lab(8, "order: " + order), all), all))
        .containsExactly(older, newer, 2);
  }

  @Test
  void theDefaultPriorityIsForPodsThatStateNone() {
    List<Workload> all = List.of(job("low", 2).priority(5), job("plain", 2));

    assertThat(running(compete(2, lab(2, "defaultPriority: 10"), all), all)).containsExactly(0, 2);
  }

  @Test
  void aQueueSetsThePlacementAndWhichOthersMayBeNamed() {
    Workload plain = job("plain", 3);
    Workload packed = job("packed", 1).annotation(Keys.PLACEMENT, "Pack");
    Queue queue = lab(8, "placement: {default: Spread, allowed: [Spread, Proximity]}");
    Simulation simulation = inTurn(cluster(Nodes.named("n", 3).cpu(8), queue), plain, packed);

    assertThat(simulation.view().nodesOf(plain)).hasSize(3).doesNotHaveDuplicates();
    assertThat(waits(simulation))
        .containsExactly(
            "berth.dev/placement is Pack, but queue lab allows only Spread, Proximity");
  }

  @ParameterizedTest
  @CsvSource({"false, , 2", ", false, 2", "true, false, 2", "false, true, 4"})
  void whatIsNotEvictableNeverBorrows(Boolean ofQueue, String ofPod, int pods) {
    Workload job = job("job", 4);
    Queue queue = lab(2, "evictable: " + ofQueue);
    Simulation simulation =
        inTurn(
            cluster(Nodes.named("n", 1).cpu(8), queue),
            ofPod == null ? job : job.annotation(Keys.EVICTABLE, ofPod));

    assertThat(simulation.view().running(job)).hasSize(pods);
    assertThat(simulation.view().reasons(job)).isSubsetOf(Reason.NOT_ENTITLED);
  }

  @Test
  void whatIsNotEvictableKeepsItsEntitlementAgainstAHigherPriority() {
    Workload kept = job("kept", 2).annotation(Keys.EVICTABLE, "false");
    Workload urgent = job("urgent", 2).priority(9);
    Simulation simulation = inTurn(cluster(Nodes.named("n", 1).cpu(2), lab(2, "{}")), kept, urgent);
    simulation.restart().runFor(Duration.ofMinutes(10));

    assertThat(running(simulation, List.of(kept, urgent))).containsExactly(2, 0);
  }

  @Test
  void theAnnotationDoesNotShieldAPodThatAlreadyBorrows() {
    Workload job = job("job", 4);
    Simulation simulation =
        inTurn(cluster(Nodes.named("n", 1).cpu(4), lab(2, "{}"), owedCpu("owner", 2_000)), job);
    simulation.annotate(job, Keys.EVICTABLE, "false").runUntilQuiet();
    Workload owners = Workload.job("owner", "owners", 2).cpu(1);

    assertThat(running(inTurn(simulation, owners), List.of(job, owners))).containsExactly(2, 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          order: fifo | order is "fifo", and must be one of Fair, Fifo
          limits: {workloads: -1} | limits.workloads is -1
          limits: {largestPod: {cpu: 10%}} | limits.largestPod of cpu must be a quantity
          limits: {largestPod: {gpu: 1}} | limits.largestPod names "gpu"
          limits: {maxRuntime: "0"} | limits.maxRuntime is 0s, and must be whole seconds above zero
          limits: {maxRuntime: 1500ms} | limits.maxRuntime is 1.5s
          limits: {maxRuntime: 2 days} | limits.maxRuntime is "2 days", which is not a duration
          limits: {driversShare: 110%} | limits.driversShare is "110%"
          users: {limitFactor: 0} | users.limitFactor is 0.0
          users: {weights: {a/b: 2}} | a user of this queue is a namespace
          placement: {default: Pack, allowed: [Spread]} | placement.default is Pack
          """)
  void anInvalidOptionIsNamed(String yaml, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> options(yaml))
        .withMessageContaining(message);
  }
}
