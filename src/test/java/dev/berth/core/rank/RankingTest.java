package dev.berth.core.rank;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RankingTest {
  private final QueueTree queues = new QueueTree();
  private final ClusterState state = new ClusterState(new Assigner(queues));
  private final Ranking ranking = new Ranking(state, queues);

  RankingTest() {
    state.putNode(node("n", "r", cpus(64).plus(gpus(8)).plus(Resources.of("example.com/rdma", 8))));
  }

  @Test
  void ordersAQueueByPriorityThenWorkloadAgeThenGangThenPodAge() {
    add(
        pod("young", cpus(1)).aged(1),
        pod("urgent", cpus(1)).priority(5),
        pod("old-3", cpus(1)).gang("old", 2).aged(2),
        pod("old-1", cpus(1)).gang("old", 2).aged(90),
        pod("old-2", cpus(1)).gang("old", 2).aged(80),
        pod("middle", cpus(1)).aged(50));

    assertThat(ranked(unit -> true))
        .containsExactly("urgent", "old-1+old-2", "old-3", "middle", "young");
  }

  @Test
  void takesAWorkloadsAgeFromItsController() {
    state.putController(
        new ControllerInfo("team", "Deployment", "web", START.minusSeconds(100), 1));
    add(
        pod("job", cpus(1)).aged(50),
        pod("web", cpus(1)).ownedBy("ReplicaSet", "web-abc").label("pod-template-hash", "abc"));

    assertThat(ranked(unit -> true)).containsExactly("web", "job");
  }

  @Test
  void aSmallUnitIsEntitledBehindALargeOneThatIsNot() {
    queues.put(queue("team", cpus(4), Resources.NONE));
    add(
        pod("first", cpus(3)).aged(3),
        pod("large", cpus(2)).aged(2),
        pod("small", cpus(1)).aged(1));

    assertThat(ranked(unit -> true)).containsExactly("first", "small", "large");
    assertThat(ranked(Unit::isEntitled)).containsExactly("first", "small");
  }

  @Test
  void aResourceThatNoQueueNamesChangesNothing() {
    queues.put(queue("team", gpus(2), Resources.NONE));
    add(
        pod("training", gpus(2).plus(cpus(60)).plus(Resources.of("example.com/rdma", 1))),
        pod("cpu-only", cpus(1)));

    assertThat(ranked(Unit::isEntitled)).containsExactly("training");
  }

  @Test
  void cpuThatOnlyOthersNameComesWithTheGpus() {
    queues.put(queue("team", gpus(2), Resources.NONE));
    queues.put(queue("other", cpus(8), Resources.NONE));
    add(
        pod("hungry", gpus(1).plus(cpus(17))).aged(2),
        pod("modest", gpus(1).plus(cpus(16))).aged(1),
        pod("stray", gpus(1).plus(cpus(1))).in("other"));

    assertThat(ranked(Unit::isEntitled)).containsExactly("modest");
  }

  @Test
  void anExtraPodIsEntitledOnlyIfItsGangIs() {
    queues.put(queue("team", cpus(3), Resources.NONE));
    add(
        pod("a", cpus(2)).gang("job", 2),
        pod("b", cpus(2)).gang("job", 2),
        pod("c", cpus(2)).gang("job", 2));

    assertThat(ranked(Unit::isEntitled)).isEmpty();
  }

  @Test
  void theRankIsTheSameWhicheverUnitsRun() {
    queues.put(queue("a", cpus(4), Resources.NONE));
    queues.put(queue("b", cpus(2), Resources.NONE));
    List<Facts.PodFacts> pods =
        IntStream.range(0, 12)
            .mapToObj(i -> pod("p" + i, cpus(1 + i % 3)).in(i % 2 == 0 ? "a" : "b").aged(i))
            .toList();
    pods.forEach(this::add);
    List<String> allWaiting = ranked(unit -> true);

    pods.subList(0, 5).forEach(pod -> add(pod.on("n")));
    state.putNode(node("forces-a-new-rank", "r", Resources.NONE));

    assertThat(ranked(unit -> true)).isEqualTo(allWaiting);
  }

  @Test
  void newestFirstPutsTheYoungestBorrowerAhead() {
    state.setPolicy(
        new Policy(
            Policy.Order.NEWEST_FIRST,
            Placement.AUTO,
            Duration.ZERO,
            Policy.Mode.ENFORCE,
            EvictionTimes.DEFAULT,
            TopologyKeys.DEFAULT));
    queues.put(queue("team", cpus(2), Resources.NONE));
    queues.put(queue("other", Resources.NONE, Resources.NONE));
    add(
        pod("owned", cpus(1)).aged(90),
        pod("old", cpus(2)).aged(80),
        pod("new", cpus(2)).aged(1),
        pod("between", cpus(2)).in("other").aged(40));

    assertThat(ranked(unit -> true)).containsExactly("owned", "new", "between", "old");
  }

  private void add(Facts.PodFacts... pods) {
    Arrays.stream(pods).forEach(pod -> state.putPod(pod.info(), true));
  }

  private List<String> ranked(Predicate<Unit> filter) {
    state.regroup();
    queues.resolve(state.topology(), true);
    ranking.refresh(() -> {});
    return ranking.units().stream()
        .filter(filter)
        .map(
            unit ->
                unit.pods().stream().map(pod -> pod.ref().name()).collect(Collectors.joining("+")))
        .toList();
  }
}
