package dev.berth;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String CORE = "dev.berth.core..";

  /** Innermost first. A package may use those in its own ring and in the rings before it. */
  private static final List<List<String>> RINGS =
      List.of(
          List.of("core"),
          List.of("kube", "extender", "metrics", "tls", "web", "webhook", "importer", "simulator"),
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
}
