package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Terms;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Mappings;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueueSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways other than its own label in which a running pod's queue, or its standing, changes. */
class ChangesOfQueueTest {
  private static final Duration REVIEW = Duration.ofSeconds(2);
  private static final Submitters TEAM = Submitters.ofNamespaces(List.of("team"));

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(8)));

  @Test
  void aPodThatANewMappingMakesABorrowerIsToldAndGetsTime() {
    put(guaranteed("team", 8), guaranteed("other", 8), open("spare", 8));
    rig.add(pod("owned", cpus(8)).on("n"), pod("asker", cpus(8)).in("other"));

    rig.planner.setPolicy(
        Policy.DEFAULT.with(new Mappings(List.of(new Mappings.Rule(TEAM, "spare")), null, false)));

    assertThat(rig.plan().actions)
        .singleElement()
        .isInstanceOfSatisfying(
            Action.Mark.class,
            it -> assertThat(it.mark().deadline()).isEqualTo(START.plusSeconds(30)));
    assertThat(warnings(Reason.QUEUE_LOST))
        .singleElement()
        .asString()
        .startsWith("Queue team no longer takes it")
        .endsWith("charged to queue spare");
    rig.planner.setPolicy(Policy.DEFAULT);
    assertThat(rig.after(Duration.ofMinutes(1)).victims()).isEmpty();
  }

  @Test
  void aPodThatLeavesAnUndeclaredDefaultHasLostNothing() {
    rig.add(pod("p", cpus(1)).on("n"));

    put(guaranteed("team", 8));

    assertThat(queueOf("p")).isEqualTo("team");
    assertThat(warnings(Reason.QUEUE_LOST)).isEmpty();
  }

  @Test
  void theOrderOfTheFirstListsWarnsNobody() {
    PlannerRig started = new PlannerRig();
    started.planner.putQueue(guaranteed("team", 8));
    started.planner.putPod(pod("p", cpus(1)).on("n").label(Keys.QUEUE, "b").info());
    started.planner.putQueue(Facts.queue("b", Resources.NONE, Resources.NONE));
    started.planner.putQueue(open("b", 8));

    assertThat(started.nodes(node("n", "r", cpus(8))).decisions).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"typo, default", "closed, team"})
  void aLabelThatWentWrongWhileBerthWasDownIsReportedOnce(String label, String charged) {
    PlannerRig started = new PlannerRig();
    started.planner.putPod(pod("p", cpus(1)).on("n").label(Keys.QUEUE, label).info());
    started.planner.putQueue(guaranteed("team", 4));
    started.planner.putQueue(guaranteed("closed", 4));

    assertThat(started.nodes(node("n", "r", cpus(8))).after(REVIEW).decisions)
        .singleElement()
        .satisfies(
            it -> {
              assertThat(it.reason()).isEqualTo(Reason.QUEUE_LOST);
              assertThat(it.message()).contains(label).endsWith("charged to queue " + charged);
            });
  }

  @Test
  void aQueueNameOnTheOwnerIsCheckedLikeAnyMove() {
    put(open("a", 8), open("b", 8), open("small", 3));
    rig.planner.putController(job("a"));
    rig.add(worker("w1"), worker("w2"));

    rig.planner.putController(job("small"));
    assertThat(List.of(queueOf("w1"), queueOf("w2"))).containsOnly("a");
    assertThat(warnings(Reason.MOVE_REFUSED)).hasSize(2);
    assertThat(rig.actions)
        .contains(new Action.Note(worker("w1").info().ref(), Keys.REFUSED_MOVE, "a>"));

    rig.planner.putController(job("b"));
    assertThat(List.of(queueOf("w1"), queueOf("w2"))).containsOnly("b");
    assertThat(rig.actions)
        .contains(new Action.Note(worker("w1").info().ref(), Keys.REFUSED_MOVE, null));
  }

  @Test
  void aLabelThatChangesWhileThePodIsBeingBoundIsAMove() {
    put(open("a", 8), open("small", 1));
    PodFacts pod = pod("p", cpus(2)).label(Keys.QUEUE, "a");
    assertThat(rig.add(pod).planner.filter(pod.info(), List.of("n")).passed()).isNotEmpty();

    rig.add(pod.label(Keys.QUEUE, "small")).add(pod.on("n"));

    assertThat(queueOf("p")).isEqualTo("a");
    assertThat(warnings(Reason.MOVE_REFUSED)).hasSize(1);
  }

  @Test
  void aBorrowerCannotStopBeingEvictableAlsoAfterARestart() {
    put(guaranteed("team", 4), guaranteed("other", 4));
    PodFacts late = pod("late", cpus(4)).on("n");
    PodFacts first = pod("first", cpus(4)).on("n").aged(60);
    PodFacts asker = pod("asker", cpus(4)).in("other");
    rig.add(first, late).add(late.annotation(Keys.EVICTABLE, "false")).add(asker);

    assertThat(rig.victims()).containsExactly("late");
    assertThat(warnings(Reason.STAYS_EVICTABLE)).hasSize(1);
    assertThat(rig.actions)
        .contains(new Action.Note(late.info().ref(), Keys.STAYS_EVICTABLE, "true"));

    PlannerRig restarted = new PlannerRig().nodes(node("n", "r", cpus(8)));
    List.of(guaranteed("team", 4), guaranteed("other", 4)).forEach(restarted.planner::putQueue);
    restarted.add(first, late.annotation(Keys.STAYS_EVICTABLE, "true"), asker);
    assertThat(restarted.victims()).containsExactly("late");
  }

  @Test
  void anEntitledPodCanStopBeingEvictable() {
    put(guaranteed("team", 8));
    PodFacts owned = pod("owned", cpus(8)).on("n");

    rig.add(owned).add(owned.annotation(Keys.EVICTABLE, "false"));

    assertThat(rig.add(pod("urgent", cpus(8)).priority(9)).victims()).isEmpty();
    assertThat(warnings(Reason.STAYS_EVICTABLE)).isEmpty();
  }

  @Test
  void aPodThatIsNotEvictableMovesOnlyIntoAGuaranteeThatCoversIt() {
    put(guaranteed("team", 8), open("spare", 8));
    PodFacts pinned = pod("p", cpus(2)).on("n").annotation(Keys.EVICTABLE, "false");

    rig.add(pinned).add(pinned.label(Keys.QUEUE, "spare"));

    assertThat(queueOf("p")).isEqualTo("team");
    assertThat(warnings(Reason.MOVE_REFUSED))
        .singleElement()
        .asString()
        .contains("not be evictable");
  }

  @Test
  void onePodThatIsNotEvictableKeepsItsWholeWorkloadBack() {
    put(guaranteed("team", 8), open("spare", 8));
    PodFacts plain = pod("plain", cpus(2)).workload("job").on("n");
    PodFacts pinned = pod("p", cpus(2)).workload("job").on("n").annotation(Keys.EVICTABLE, "false");
    rig.add(plain, pinned);

    rig.add(plain.label(Keys.QUEUE, "spare")).add(pinned.label(Keys.QUEUE, "spare"));

    assertThat(List.of(queueOf("plain"), queueOf("p"))).containsOnly("team");
  }

  @Test
  void aQueueWhoseParentIsDeletedStartsNothingUntilItIsBack() {
    QueueSpec parent = Facts.queue("parent", Resources.NONE, cpus(2));
    put(parent, open("team", 8).with(new Position("parent", 0)));
    rig.add(pod("old", cpus(2)).on("n"), pod("new", cpus(2)));

    rig.planner.removeQueue("parent");
    assertThat(rig.after(REVIEW).refusalOf("new").detail())
        .isEqualTo("queue team is stopped, since its parent parent is missing");

    put(parent);
    assertThat(rig.after(REVIEW).refusalOf("new").reason()).isEqualTo(Reason.AT_MAXIMUM);
  }

  @Test
  void aChildHasTheHighestPriorityAndTheTimesOfItsNearestAncestorThatSetsThem() {
    put(
        spec("top", 1, new EvictionTimes.Overrides(Duration.ZERO, Duration.ofSeconds(90), null)),
        spec("mid", 5, new EvictionTimes.Overrides(null, Duration.ofSeconds(45), null))
            .with(new Position("top", 0)),
        open("team", 8).with(new Position("mid", 0)));

    rig.add(
        pod("low", cpus(8)).on("n").priority(5),
        pod("high", cpus(8)).annotation(Keys.PRIORITY, "9"));
    assertThat(rig.victims()).isEmpty();

    assertThat(rig.add(pod("low", cpus(8)).on("n").priority(4)).after(REVIEW).actions)
        .first()
        .isInstanceOfSatisfying(
            Action.Mark.class,
            it -> assertThat(it.mark().deadline()).isEqualTo(START.plusSeconds(45)));
  }

  @Test
  void mappingsToAQueueThatHoldsNoPodsAreListed() {
    put(open("parent", 8), open("leaf", 8).with(new Position("parent", 0)));
    List<Mappings.Rule> rules =
        Stream.of("leaf", "parent", "default").map(to -> new Mappings.Rule(TEAM, to)).toList();

    rig.planner.setPolicy(Policy.DEFAULT.with(new Mappings(rules, "typo", false)));

    assertThat(rig.planner.deadMappings())
        .containsExactly(
            "mappings.rules[1] is passed over, since queue parent is a parent",
            "mappings.defaultQueue is passed over, since queue typo does not exist");
  }

  private void put(QueueSpec... queues) {
    Stream.of(queues).forEach(rig.planner::putQueue);
  }

  private String queueOf(String pod) {
    return rig.plan().planner.parts().state.pod(pod).account().name();
  }

  private List<String> warnings(Reason reason) {
    return rig.decisions.stream()
        .filter(it -> it.reason() == reason)
        .map(Decision::message)
        .toList();
  }

  private static PodFacts worker(String name) {
    return pod(name, cpus(2)).on("n").ownedBy("Job", "job");
  }

  private static ControllerInfo job(String queue) {
    return new ControllerInfo("team", "Job", "job", START, 2, 0, new Terms(0, false, queue));
  }

  private static QueueSpec guaranteed(String name, int cpus) {
    return Facts.queue(name, cpus(cpus), Resources.NONE);
  }

  /** One that namespace {@code team} may submit to. */
  private static QueueSpec open(String name, int maxCpus) {
    return new QueueSpec(
        name,
        START,
        List.of(name),
        List.of("team"),
        Map.of(),
        Facts.amounts(cpus(maxCpus)),
        null,
        EvictionTimes.Overrides.NONE);
  }

  private static QueueSpec spec(String name, int maxPriority, EvictionTimes.Overrides times) {
    return new QueueSpec(name, START, List.of(), List.of(), Map.of(), Map.of(), maxPriority, times);
  }
}
