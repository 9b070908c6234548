package dev.berth.kube.translate;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A YuniKorn application whose task groups stand on only one pod. */
class TaskGroupsTest {
  private static final String GROUPS = "yunikorn.apache.org/task-groups";
  private static final String NAME = "yunikorn.apache.org/task-group-name";
  private static final String THREE = "[{\"name\": \"all\", \"minMember\": 3}]";

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(4)));

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void itIsOneGangWhicheverPodHasThem(int first) {
    for (int i = 0; i < 3; i++) {
      assertThat(rig.nodesOf("p")).isEmpty();
      rig.add(i == first ? stating("p" + i, THREE) : member("p" + i));
    }

    assertThat(rig.nodesOf("p")).hasSize(3);
  }

  @Test
  void itIsEvictedWhole() {
    rig.planner.putQueue(queue("owner", cpus(4), Resources.NONE));
    rig.add(member("p1").on("n"), member("p2").on("n"), stating("p0", THREE).on("n"));

    rig.add(pod("asker", cpus(2)).in("owner")).after(Duration.ofSeconds(2));

    assertThat(rig.victims()).containsExactlyInAnyOrder("p0", "p1", "p2");
  }

  @Test
  void aPodInNoTaskGroupStartsAloneAndSizesThoseThatItCreates() {
    assertThat(rig.add(with("creator", Map.of(GROUPS, THREE))).nodeOf("creator")).isEqualTo("n");
    assertThat(rig.add(member("p0"), member("p1")).nodesOf("p")).isEmpty();
    assertThat(rig.add(member("p2")).nodesOf("p")).hasSize(3);
  }

  @Test
  void severalTaskGroupsAreNoGangSinceOneMayCreateTheOthers() {
    rig.add(stating("p0", "[{\"minMember\": 2}, {\"minMember\": 4}]"));

    assertThat(rig.nodesOf("p")).hasSize(1);
    assertThat(rig.add(member("p1")).nodesOf("p")).hasSize(2);
  }

  @Test
  void theSizeGoesWithTheLastPodThatStatesIt() {
    PodFacts first = stating("p0", THREE);
    rig.add(first, member("p1")).after(Duration.ofMinutes(1));
    assertThat(rig.refusalOf("p1").reason()).isEqualTo(Reason.GANG_INCOMPLETE);

    rig.planner.removePod(first.info().ref());

    assertThat(rig.plan().nodesOf("p")).hasSize(1);
  }

  @Test
  void aPodLeftFromAnEarlierRunDoesNotSizeTheNext() {
    rig.add(with("old", Map.of(GROUPS, "[{\"minMember\": 9}]")).aged(3600).on("n"));

    rig.add(stating("p0", THREE), member("p1"), member("p2"));

    assertThat(rig.nodesOf("p")).hasSize(3);
  }

  private static PodFacts stating(String name, String groups) {
    return with(name, Map.of(NAME, "all", GROUPS, groups));
  }

  private static PodFacts member(String name) {
    return with(name, Map.of(NAME, "all"));
  }

  private static PodFacts with(String name, Map<String, String> annotations) {
    Map<String, String> kept = new HashMap<>();
    FrameworkAnnotations.copy(annotations, kept);
    PodFacts pod = pod(name, cpus(1)).label("applicationId", "x");
    kept.forEach(pod::annotation);
    return pod;
  }
}
