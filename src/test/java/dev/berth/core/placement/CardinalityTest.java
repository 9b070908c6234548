package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.keys.Cardinality;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CardinalityTest {
  private static final Duration REVIEW = Duration.ofSeconds(2);

  private final PlannerRig rig =
      new PlannerRig()
          .nodes(node("a", "r1", cpus(4)), node("b", "r1", cpus(4)), node("c", "r2", cpus(4)));

  @Test
  void spacingAndTheCaseOfWordsDoNotMatterAndAndBindsTighter() {
    Cardinality typed = Cardinality.parse("\track<=2\r\n OR node [ a = b , c=d ]>0 And zone<3\n");

    assertThat(typed).isEqualTo(Cardinality.parse("rack <= 2 or (node[c=d,a=b] > 0 and zone < 3)"));
  }

  @Test
  void aRuleIsBoundedInLengthDepthAndTerms() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Cardinality.parse("(".repeat(200_000)))
        .withMessageContaining("longer than 1024");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Cardinality.parse("(".repeat(9) + "rack = 1" + ")".repeat(9)))
        .withMessageContaining("deeper than 8");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Cardinality.parse("rack = 1 or ".repeat(16) + "rack = 1"))
        .withMessageContaining("more than 16 terms");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                      | INVALID_ANNOTATION | a level or a node label key at its end
          rack 2                  | INVALID_ANNOTATION | or >= at "2"
          rack <= 1.5             | INVALID_ANNOTATION | a whole number
          rack <= -1              | INVALID_ANNOTATION | a whole number
          (rack <= 2              | INVALID_ANNOTATION | expected ")" at its end
          rack <= 2, node <= 1    | INVALID_ANNOTATION | expected "and" or "or" at ", node
          node[a=b,a=c] = 0       | INVALID_ANNOTATION | names the label a twice
          shelf <= 2              | NO_MATCHING_NODE   | no label for the level shelf
          rack <= 1               | TOO_BIG            | cardinality asks for rack <= 1
          rack >= 4               | TOO_BIG            | cardinality asks for rack >= 4
          node > 1 and node < 2   | TOO_BIG            | node > 1 and node < 2
          """)
  void aRuleThatCannotBeReadOrMetHoldsNothing(String rule, Reason reason, String cause) {
    rig.addEach(3, i -> ruled("g" + i, rule).gang("w", 3));

    assertThat(rig.nodesOf("g")).isEmpty();
    assertThat(rig.refusalOf("g0").reason()).isEqualTo(reason);
    assertThat(rig.refusalOf("g0").message()).contains(cause);
  }

  @Test
  void aGangStartsOnceThePodThatItNeedsIsBound() {
    rig.addEach(2, i -> ruled("g" + i, "rack[role=ps] >= 1").gang("w", 2));
    assertThat(rig.refusalOf("g0").reason()).isEqualTo(Reason.TOO_BIG);

    PodFacts server = pod("server", cpus(1)).workload("w").label("role", "ps");
    rig.add(server.selecting("berth.dev/rack", "r2")).after(REVIEW);
    assertThat(rig.refusalOf("g0").reason()).isEqualTo(Reason.POD_CONSTRAINTS);

    assertThat(rig.add(server.on("c")).after(REVIEW).nodesOf("g")).containsExactly("c", "c");
  }

  @Test
  void aPodWithNoRuleKeepsThatOfARunningPod() {
    rig.add(ruled("first", "rack <= 1").on("a"), pod("second", cpus(1)).workload("w"));

    assertThat(rig.nodeOf("second")).isEqualTo("c");
  }

  @Test
  void aRuleThatIsBrokenAlreadyKeepsNobodyOut() {
    rig.add(ruled("first", "rack >= 5").on("a"), pod("second", cpus(1)).workload("w"));

    assertThat(rig.nodesOf("second")).hasSize(1);
  }

  @Test
  void aGangOfUnlikePodsIsToldOfMaxPerNode() {
    rig.add(pod("other", cpus(4)).on("c"))
        .addEach(3, i -> pod("g" + i, cpus(1 + i)).gang("w", 3).annotation(Keys.MAX_PER_NODE, "1"));

    assertThat(rig.refusalOf("g0").reason()).isEqualTo(Reason.POD_CONSTRAINTS);
    assertThat(rig.refusalOf("g0").message()).contains("max-per-node allows only 1");
  }

  @ParameterizedTest
  @CsvSource({
    "rack <= 8, 8",
    "rack = 4 and node <= 1, 4",
    "node = 2 and rack <= 8, 8",
    "rack >= 16 and rack <= 20, 16",
    "rack[leads=true] >= 1 and rack <= 16, 16"
  })
  void aLargeGangIsDealtOutOverTheRacks(String rule, long most) {
    PlannerRig large = twentyRacks();

    large
        .addEach(64, i -> ruled("g" + i, rule).gang("w", 64).label("leads", "" + (i < 4)))
        .afterSearches();

    Function<String, Integer> rackOf = node -> Integer.parseInt(node) / 20;
    assertThat(
            large.nodesOf("g").stream()
                .collect(Collectors.groupingBy(rackOf, Collectors.counting()))
                .values())
        .hasSize((int) (64 / most))
        .containsOnly(most);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rack = 5", "node = 3", "node >= 9 and rack <= 16"})
  void aGangThatDoesNotDivideIsTooBigWhereASearchWouldGiveUp(String rule) {
    PlannerRig large = twentyRacks().addEach(16, i -> ruled("g" + i, rule).gang("w", 16));

    assertThat(large.refusalOf("g0").reason()).isEqualTo(Reason.TOO_BIG);
  }

  private static PlannerRig twentyRacks() {
    PlannerRig large = new PlannerRig();
    for (int i = 0; i < 400; i++) {
      large.planner.putNode(node("" + i, "r" + i / 20, cpus(8)));
    }
    return large;
  }

  private static PodFacts ruled(String name, String rule) {
    return pod(name, cpus(1)).workload("w").annotation(Keys.CARDINALITY, rule);
  }
}
