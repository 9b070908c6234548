package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Berth's keys in either place, and slips in them. */
class PodKeysTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(8)));

  @BeforeEach
  void declareQueues() {
    rig.planner.putQueue(queue("closed", cpus(2), Resources.NONE));
    rig.planner.putQueue(openQueue("open", cpus(4)));
    rig.planner.putQueue(openQueue("small", cpus(1)));
  }

  @Test
  void aGangMayBeGivenByALabelAndItsWorkloadByAnAnnotation() {
    assertThat(rig.add(member("g-0")).refusalOf("g-0").reason()).isEqualTo(Reason.GANG_INCOMPLETE);

    assertThat(rig.add(member("g-1")).nodesOf("g-")).hasSize(2);
    assertThat(warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "queue, closed, QUEUE_FORBIDDEN",
    "queue, absent, UNKNOWN_QUEUE",
    "partition, absent, PARTITION_FORBIDDEN",
    "reservation, absent, UNKNOWN_RESERVATION",
    "queue, a>b, INVALID_ANNOTATION"
  })
  void anAnnotationIsCheckedAsTheLabelIs(String key, String value, Reason reason) {
    rig.add(pod("p", cpus(1)).annotation(Keys.PREFIX + key, value));

    assertThat(rig.refusalOf("p").reason()).isEqualTo(reason);
  }

  @Test
  void aLabelIsCheckedAsTheAnnotationIs() {
    rig.add(
        pod("p", cpus(1)).label(Keys.ISOLATED, "true"), pod("q", cpus(1)).label(Keys.MIN_PODS, ""));

    assertThat(rig.refusalOf("p").detail()).contains("isolation.queues");
    assertThat(rig.refusalOf("q").detail()).contains("must be a whole number");
  }

  @Test
  void aPodWaitsWhileItsLabelAndAnnotationDisagree() {
    PodFacts pod = pod("p", cpus(1)).label(Keys.QUEUE, "open").annotation(Keys.QUEUE, "small");

    assertThat(rig.add(pod).refusalOf("p").detail())
        .isEqualTo(
            "the label berth.dev/queue is \"open\", and the annotation of that name differs");

    assertThat(rig.add(pod.annotation(Keys.QUEUE, "open")).nodeOf("p")).isEqualTo("n");
  }

  @ParameterizedTest
  @CsvSource({
    "berth.dev/minPods, min-pods",
    "berth.dev/min_pods, min-pods",
    "berth.dev/min-pod, min-pods",
    "berth.dev/mni-pods, min-pods",
    "berth.io/min-pods, min-pods",
    "Berth.dev/min-pods, min-pods",
    "breth.dev/queue, queue",
    "berth/queue, queue",
    "berth.dev.queue, queue",
    "scheduling.berth.dev/queue, queue",
    "berth.dev/unfavoured-node, unfavored-nodes",
    "berth.dev/worker, workers",
    "berth.dev/colour, ",
    "berth.dev/replica, ",
    "berth.dev/stays-evictable, ",
    "sandbox.berth.dev/run-for, ",
    "example.com/queue, ",
    "queue, "
  })
  void aNearMissWaitsAndAnyOtherKeyDoesNot(String key, String meant) {
    rig.add(pod("label", cpus(1)).label(key, "2"), pod("annotation", cpus(1)).annotation(key, "2"));

    for (String place : List.of("label", "annotation")) {
      if (meant == null) {
        assertThat(rig.nodeOf(place)).isEqualTo("n");
      } else {
        assertThat(rig.refusalOf(place).detail())
            .isEqualTo("the %s %s is probably meant to be berth.dev/%s", place, key, meant);
        assertThat(warnings()).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"queue-name, '. The nearest key that it knows is berth.dev/queue'", "colour, ''"})
  void anUnknownKeyInEitherPlaceIsWarnedOfWithTheNearestRealOne(String name, String hint) {
    String key = Keys.PREFIX + name;
    rig.add(pod("label", cpus(1)).label(key, "a"), pod("annotation", cpus(1)).annotation(key, "a"));

    assertThat(rig.decisions)
        .filteredOn(it -> it.outcome() == Outcome.WARNED)
        .extracting(Decision::message)
        .hasSize(2)
        .containsOnly("Berth does not know, and ignores, " + key + hint);
  }

  @Test
  void onlyTheFirstFewOfAFloodOfKeysAreCompared() {
    PodFacts pod = pod("p", cpus(1));
    IntStream.range(0, 1_000).forEach(i -> pod.label("t" + i + ".berth.dev/queue", "x"));

    assertThat(rig.add(pod).refusalOf("p").detail().split("; ", -1)).hasSize(32);
  }

  @Test
  void aNearMissBesideTheRightKeyDoesNoHarm() {
    rig.add(pod("p", cpus(1)).label("berth.io/queue", "x").label(Keys.QUEUE, "open"));

    assertThat(rig.nodeOf("p")).isEqualTo("n");
  }

  @Test
  void aPodThatAnOlderVersionStartedIsReadAsItWas() {
    PodFacts old =
        pod("old", cpus(1))
            .in("closed")
            .annotation(Keys.QUEUE, "absent")
            .label("berth.dev/minPods", "2")
            .on("n");

    rig.add(old).add(old.label("edited", "yes"));

    assertThat(queueOf(old)).isEqualTo("closed");
    assertThat(rig.actions).isEmpty();
    assertThat(warnings()).isEmpty();
  }

  @Test
  void aPodThatThisVersionStartsKeepsItsQueueAcrossARestart() {
    PodFacts pod = pod("p", cpus(1)).annotation(Keys.QUEUE, "open");

    rig.add(pod);
    assertThat(rig.actions).contains(new Action.Note(pod.info().ref(), Keys.EITHER_PLACE, "true"));
    rig.add(pod.on("n"));
    assertThat(queueOf(pod)).as("before the note has landed").isEqualTo("open");

    PodFacts found =
        pod("found", cpus(1))
            .annotation(Keys.QUEUE, "open")
            .annotation(Keys.EITHER_PLACE, "true")
            .on("n");
    rig.add(found);
    assertThat(queueOf(found)).isEqualTo("open");
  }

  @Test
  void annotatingARunningPodIsAMoveLikeAnyOther() {
    PodFacts pod = pod("p", cpus(2)).on("n");
    rig.add(pod);

    rig.add(pod.annotation(Keys.QUEUE, "small"));
    assertThat(queueOf(pod)).isEqualTo("default");
    assertThat(warnings()).containsExactly(Reason.MOVE_REFUSED);

    rig.add(pod.annotation(Keys.QUEUE, "open"));
    assertThat(queueOf(pod)).isEqualTo("open");
  }

  @Test
  void aRunningBorrowerCannotPinItselfWithALabel() {
    PodFacts pod = pod("p", cpus(1)).on("n");

    rig.add(pod).add(pod.label(Keys.EVICTABLE, "false"));

    assertThat(warnings()).containsExactly(Reason.STAYS_EVICTABLE);
  }

  private List<Reason> warnings() {
    return rig.decisions.stream()
        .filter(it -> it.outcome() == Outcome.WARNED)
        .map(Decision::reason)
        .toList();
  }

  private String queueOf(PodFacts pod) {
    return new Lookup(rig.planner).queueOf(pod.info().ref());
  }

  private static QueueSpec openQueue(String name, Resources max) {
    return queue(name, Resources.NONE, max).with(Submitters.ofNamespaces(List.of("team")), null);
  }

  private static PodFacts member(String name) {
    return pod(name, cpus(1)).annotation(Keys.WORKLOAD, "g").label(Keys.MIN_PODS, "2");
  }
}
