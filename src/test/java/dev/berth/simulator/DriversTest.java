package dev.berth.simulator;

import static dev.berth.core.Facts.cpus;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.Stories.owedGpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.policy.DriverRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DriversTest {
  private static Workload spark(String namespace, String name, int workers) {
    return Workload.spark(namespace, name, cpus(1), workers).cpu(1);
  }

  private static List<Workload> submitTen(Simulation simulation) {
    List<Workload> all = IntStream.range(0, 10).mapToObj(i -> spark("lab", "s" + i, 2)).toList();
    all.forEach(simulation::submit);
    simulation.runUntilQuiet();
    return all;
  }

  private static long running(Simulation simulation, String role) {
    return simulation.view().pods().stream()
        .filter(pod -> pod.status().node() != null && pod.status().isLive())
        .filter(pod -> role.equals(pod.labels().get(Workload.SPARK_ROLE)))
        .count();
  }

  /** In this story one asker takes a driver, and another has taken one of its workers. */
  @Test
  void noWorkerIsSparedWhoseDriverGoesForAnotherAsker() {
    assertThat(RandomCluster.play(574).evictions()).isNotEmpty();
  }

  @Test
  void thePromisesHoldInRandomStoriesWithDrivers() {
    int first = Integer.getInteger("berth.simulator.first", 0);
    List<Reason> reasons =
        IntStream.range(first, first + Integer.getInteger("berth.simulator.seeds", 20))
            .mapToObj(RandomCluster::playWithDrivers)
            .flatMap(run -> run.decisions().stream().map(Decision::reason))
            .distinct()
            .toList();

    assertThat(reasons)
        .contains(
            Reason.DRIVER_SHARE, Reason.DRIVER_LEAVING, Reason.ROOM_FOR_WORKERS, Reason.RECLAIM);
  }

  @Test
  void tenApplicationsThatStartTogetherLeaveRoomForWorkers() {
    Simulation simulation = cluster(Nodes.named("n", 2).cpu(4));
    List<Workload> all = submitTen(simulation);

    assertThat(running(simulation, "driver")).isEqualTo(4);
    assertThat(running(simulation, "executor")).isEqualTo(4);
    assertThat(simulation.view().plan().waits().values())
        .filteredOn(wait -> wait.reason() == Reason.DRIVER_SHARE)
        .extracting(Refusal::detail)
        .hasSize(6)
        .containsOnly(
            "drivers may use 50% of queue default, which is 4 cpu; they use 4, and this asks for 1");

    all.stream()
        .filter(app -> !simulation.view().running(app).isEmpty())
        .toList()
        .forEach(simulation::delete);
    simulation.runUntilQuiet();
    assertThat(running(simulation, "driver")).isEqualTo(4);
  }

  @Test
  void driversThatDeclareTheirWorkersStartOnlyWithRoomForThem() {
    Simulation simulation = cluster(Nodes.named("n", 2).cpu(4));
    simulation.apply(Policy.DEFAULT.with(new DriverRule(100)));
    IntStream.range(0, 10)
        .forEach(i -> simulation.submit(spark("lab", "s" + i, 3).declaresWorkers(3)));
    simulation.runUntilQuiet();

    assertThat(running(simulation, "driver")).isEqualTo(2);
    assertThat(running(simulation, "executor")).isEqualTo(6);
  }

  @Test
  void withoutTheShareDriversFillTheCluster() {
    Simulation simulation = cluster(Nodes.named("n", 2).cpu(4));
    simulation.apply(Policy.DEFAULT.with(new DriverRule(100)));
    submitTen(simulation);

    assertThat(running(simulation, "driver")).isEqualTo(8);
    assertThat(running(simulation, "executor")).isZero();
  }

  @Test
  void theShareIsOfTheQueuesMaximumAndOneDriverAlwaysRuns() {
    Simulation simulation =
        cluster(Nodes.named("n", 4).cpu(8), Queue.named("lab").max("cpu", 6_000));
    simulation.apply(Policy.DEFAULT.with(new DriverRule(10)));
    submitTen(simulation);
    assertThat(running(simulation, "driver")).isEqualTo(1);

    simulation.apply(Policy.DEFAULT).runUntilQuiet();
    assertThat(running(simulation, "driver")).isEqualTo(3);
  }

  @Test
  void theClustersShareKeepsOutABorrowersDriverButNotAnOwners() {
    Simulation simulation =
        cluster(Nodes.named("n", 2).cpu(4), owedCpu("owner", 2_000), Queue.named("guest"));
    submitTen(simulation);
    Workload owners = spark("owner", "owners", 1);
    Workload guests = spark("guest", "guests", 1);
    simulation.submit(owners).submit(guests).runUntilQuiet();

    assertThat(simulation.view().running(owners)).hasSize(2);
    assertThat(simulation.view().reasons(guests)).containsExactly(Reason.DRIVER_SHARE);
  }

  @Test
  void workersGoBeforeTheirDriver() {
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(4), owedCpu("owner", 4_000));
    Workload app = spark("lab", "app", 3);
    simulation.submit(app).runUntilQuiet();
    simulation.submit(Workload.job("owner", "job", 3).cpu(1)).runUntilQuiet();

    assertThat(simulation.view().running(app)).hasSize(1);
    assertThat(running(simulation, "driver")).isEqualTo(1);
    assertThat(simulation.view().evictions(app)).hasSize(3);
  }

  @Test
  void aDriverTakesItsWorkersOnOtherNodesWithIt() {
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(4), owedCpu("owner", 4_000));
    Workload app = Workload.spark("lab", "app", cpus(4), 2).cpu(1);
    simulation.submit(app).runUntilQuiet();
    simulation.add(Nodes.named("small", 1).cpu(2)).runUntilQuiet();
    String driver = simulation.view().running(app).get(0).ref().toString();
    simulation.submit(Workload.job("owner", "job", 1).cpu(4)).runFor(Duration.ofMinutes(1));

    assertThat(simulation.view().evictions(app))
        .extracting(History.Event::subject)
        .hasSize(3)
        .contains(driver);
    assertThat(simulation.view().running(app)).isEmpty();
  }

  @Test
  void entitledWorkersShieldADriverThatTheGuaranteeDoesNotCover() {
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(4).gpus(4), owedGpus("lab", 2), owedGpus("owner", 2));
    Workload app = Workload.spark("lab", "app", cpus(2), 2).gpus(1);
    simulation.submit(app).runUntilQuiet();
    simulation.submit(Workload.job("owner", "job", 1).cpu(4).gpus(1)).runUntilQuiet();

    assertThat(simulation.view().running(app)).hasSize(3);
    assertThat(simulation.view().evictions()).isEmpty();
  }

  @Test
  void smallWorkersDoNotShieldADriverThatIsBeyondTheGuarantee() {
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(5), owedCpu("lab", 1_000), owedCpu("owner", 4_000));
    simulation.submit(Workload.spark("lab", "app", cpus(4), 1).cpu(1)).runUntilQuiet();
    Workload job = Workload.job("owner", "job", 1).cpu(4);
    simulation.submit(job).runUntilQuiet();

    assertThat(simulation.view().running(job)).hasSize(1);
  }
}
