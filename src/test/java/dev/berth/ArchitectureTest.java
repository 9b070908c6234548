package dev.berth;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.berth.core.queue.Outline;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ArchitectureTest {
  private static final String CORE = "dev.berth.core..";

  /** Innermost first. A package may use those in its own ring and in the rings before it. */
  private static final List<List<String>> RINGS =
      List.of(
          List.of("core"),
          List.of("kube", "extender", "metrics", "tls", "web", "webhook", "importer"),
          List.of("sandbox"),
          List.of("demo", "bench", "replay"),
          List.of("cli"));

  private static final Pattern THREADS_CLOCKS_AND_DICE =
      Pattern.compile(
          String.join(
              "|",
              "java\\.lang\\.(Thread|Runtime|ProcessBuilder)\\..*",
              "java\\.lang\\.System\\.(?!arraycopy|lineSeparator).*",
              "java\\.lang\\.Math\\.random\\(\\)",
              "java\\.time\\.\\w+\\.(now\\(\\)|system.*)",
              "java\\.util\\.(Date|Random|SplittableRandom)\\.<init>\\(\\)",
              "java\\.util\\.(Timer\\..*|UUID\\.randomUUID\\(\\))",
              "java\\.util\\..*\\.parallel.*"));

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .importUrl(dev.berth.cli.Berth.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void theCoreIsPlainJava() {
    classes()
        .that()
        .resideInAPackage(CORE)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            CORE,
            "java.lang..",
            "java.math..",
            "java.time..",
            "java.util",
            "java.util.function",
            "java.util.random",
            "java.util.regex",
            "java.util.stream",
            "org.jspecify..")
        .allowEmptyShould(true)
        .check(MAIN);
  }

  @Test
  void theCoreStartsNoThreadAndIsGivenItsTimeAndRandomness() {
    DescribedPredicate<JavaAccess<?>> forbidden =
        DescribedPredicate.describe(
            "is a thread, the wall clock, the environment or unseeded randomness",
            access -> THREADS_CLOCKS_AND_DICE.matcher(access.getTarget().getFullName()).matches());

    noClasses()
        .that()
        .resideInAPackage(CORE)
        .should()
        .accessTargetWhere(forbidden)
        .allowEmptyShould(true)
        .check(MAIN);
  }

  @Test
  void dependenciesPointInwards() {
    assertThat(MAIN.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> use.getTargetClass().getPackageName().startsWith("dev.berth."))
        .filteredOn(use -> ringOf(use.getTargetClass()) > ringOf(use.getOriginClass()))
        .isEmpty();
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.berth.(*)..").should().beFreeOfCycles().check(MAIN);
    slices().matching("dev.berth.(**)").should().beFreeOfCycles().check(MAIN);
  }

  /** The table "Who may write what" in the manual's page on the architecture. */
  static Stream<Arguments> writers() {
    return Stream.of(
        arguments("state.graph.Unit.(setState|setBegunEviction)", List.of("book")),
        arguments(
            "state.graph.Ledger.(newHold|setHold|condemn|spare|keepRoom|releaseRoom)",
            List.of("book")),
        arguments("book.Holds.(pass|unpass)", List.of("book", "verbs")),
        arguments("state.graph.Ledger.(setLingering|setAbandoned)", List.of("evict")),
        arguments(
            "state.ClusterState.(putPod|removePod|reassign)", List.of("intake", "reservations")),
        arguments(
            "state.ClusterState.(put|remove|set|label)(?!Pod)\\w+", List.of("intake", "plan")),
        arguments("state.NodeHolds.(hold|release)", List.of("nodeholds", "plan")),
        arguments("state.graph.NodeHold.(add|remove)", List.of()),
        arguments("state.graph.Unit.setLimitHold", List.of("limits")),
        arguments(
            "action.Action.(Mark|Evict|ShortenGrace|Untrack|Retrack|Orphan).<init>",
            List.of("evict")),
        arguments("action.Action.(TellTime|Expire|Kill).<init>", List.of("timelimits")),
        arguments("action.Action.Nominate.<init>", List.of("verbs")),
        arguments("action.Action.(LiftGate|ShowToAutoscalers).<init>", List.of("gates")),
        arguments("decision.log.DecisionLog.add", List.of("report")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("writers")
  void onlyItsOwnersInTheCoreMakeAWrite(String methods, List<String> owners) {
    Pattern write = Pattern.compile("dev.berth.core." + methods + "\\(.*");

    assertThat(
            MAIN.stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(access -> write.matcher(access.getTarget().getFullName()).matches())
                // It fills a state of its own, to check manifests.
                .filter(access -> !access.getOriginOwner().isEquivalentTo(Outline.class))
                .map(access -> access.getOriginOwner().getPackageName())
                .filter(
                    name ->
                        name.startsWith("dev.berth.core.")
                            && !name.startsWith("dev.berth.core.state"))
                .map(name -> name.substring("dev.berth.core.".length())))
        .hasSameElementsAs(owners);
  }

  @ParameterizedTest
  @CsvSource({"state.graph.Partitions$Rule, partitions", "state.NodeHolds$Rule, nodeholds"})
  void aFeaturesRuleIsInItsPackage(String rule, String feature) {
    assertThat(MAIN.get("dev.berth.core." + rule).getAllSubclasses())
        .filteredOn(JavaClass::isTopLevelClass)
        .extracting(JavaClass::getPackageName)
        .containsExactly("dev.berth.core." + feature);
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(MAIN.stream().map(JavaClass::getPackage).distinct())
        .filteredOn(javaPackage -> !javaPackage.isAnnotatedWith(NullMarked.class))
        .isEmpty();
  }

  private static int ringOf(JavaClass type) {
    String topPackage = type.getPackageName().split("\\.", -1)[2];
    for (int ring = 0; ring < RINGS.size(); ring++) {
      if (RINGS.get(ring).contains(topPackage)) {
        return ring;
      }
    }
    throw new AssertionError("dev.berth." + topPackage + " is in no ring");
  }

  @Test
  void noPackageOfTheCoreHasMoreThan25Files() {
    Map<String, Long> files =
        MAIN.stream()
            .filter(
                type ->
                    type.isTopLevelClass() && type.getPackageName().startsWith("dev.berth.core"))
            .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));

    assertThat(files)
        .isNotEmpty()
        .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(25));
  }
}
