package dev.berth.web.usage;

import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.UsageQuery.By;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.wire.UsageAnswer;
import dev.berth.web.wire.UsageAnswer.UsageGap;
import dev.berth.web.wire.UsageAnswer.UsageHours;
import dev.berth.web.wire.UsageAnswer.UsageOfResource;
import dev.berth.web.wire.UsageAnswer.UsagePoint;
import dev.berth.web.wire.UsageAnswer.UsageRow;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AnswersTest {
  private static final Instant NOW = Instant.parse("2020-04-01T00:00:00Z");
  private static final Scope.Filter ALL = new Scope.Filter(null, null, null, null);

  private record Tenant(Set<String> namespaces) implements Viewer {
    @Override
    public boolean seesAll() {
      return false;
    }

    @Override
    public boolean maySee(String namespace) {
      // To the API server, no namespace means all of them.
      assertThat(namespace).matches("[a-z]+");
      return namespaces.contains(namespace);
    }
  }

  private Sheets sheets = Sheets.twoDays();
  private String since = "2020-03-01";

  private UsageAnswer ask(Viewer viewer, By by, Scope.Filter filter) {
    return Answers.of(
        sheets,
        new Periods(NOW, "").read(since, "2020-03-05", null),
        NOW,
        by,
        filter,
        new Redaction(viewer));
  }

  private static List<String> gpuRows(UsageAnswer answer) {
    return answer.resources().stream()
        .filter(it -> it.resource().equals(GPU))
        .flatMap(it -> it.rows().stream())
        .map(row -> row.name() + "=" + Math.round(row.hours().used()))
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void anyGroupingHasTheSameTotalAndAGapHasNoPoint(By by) {
    UsageAnswer answer = ask(Viewer.OPERATOR, by, ALL);

    assertThat(answer.resources())
        .map(UsageOfResource::unit)
        .containsExactly("GPU-hours", "core-hours", "GiB-hours");
    assertThat(answer.resources().get(0).total().used()).isEqualTo(500);
    assertThat(answer.resources().get(0).series())
        .map(UsagePoint::since)
        .containsExactly("2020-03-01T00:00:00Z", "2020-03-03T00:00:00Z");
    assertThat(answer.gaps())
        .containsExactly(
            new UsageGap("2020-03-02T00:00:00Z", "2020-03-03T00:00:00Z"),
            new UsageGap("2020-03-04T00:00:00Z", "2020-03-05T00:00:00Z"));
    assertThat(answer.widened()).isFalse();
  }

  @Test
  void aPeriodThatBeginsInADaySaysWhatItCovers() {
    since = "2020-03-01T09:00";

    UsageAnswer answer = ask(Viewer.OPERATOR, By.QUEUE, ALL);

    assertThat(answer.since()).isEqualTo("2020-03-01T00:00:00Z");
    assertThat(answer.widened()).isTrue();
  }

  @Test
  void filtersNarrowTheRows() {
    assertThat(gpuRows(ask(Viewer.OPERATOR, By.QUEUE, ALL)))
        .containsExactly("company=450", "vision=400", "research=50", "old=50");
    assertThat(
            gpuRows(
                ask(Viewer.OPERATOR, By.NAMESPACE, new Scope.Filter("company", null, null, null))))
        .containsExactly("eyes=300", "ears=100", "lab=50");
    assertThat(
            gpuRows(ask(Viewer.OPERATOR, By.QUEUE, new Scope.Filter("vision", null, null, null))))
        .containsExactly("vision=400");
    assertThat(gpuRows(ask(Viewer.OPERATOR, By.QUEUE, new Scope.Filter(null, null, "fast", null))))
        .containsExactly("old=50");
    assertThat(
            ask(Viewer.OPERATOR, By.QUEUE, new Scope.Filter(null, null, null, "gpu")).resources())
        .map(UsageOfResource::resource)
        .containsExactly(GPU);
  }

  @Test
  void aQueueThatBecameAParentKeepsItsOwnHoursApart() {
    sheets.day("2020-03-04").add("old/new", "eyes", GPU, new Hours(7, 0, 0, 0, 0, 0));

    UsageAnswer answer = ask(Viewer.OPERATOR, By.QUEUE, ALL);

    assertThat(gpuRows(answer)).endsWith("old=57", "new=7");
    assertThat(answer.resources().get(0).rows())
        .map(UsageRow::own)
        .containsExactly(null, null, null, new UsageHours(50, 0, 50, 0.0, 0.0, 0, 0), null);
  }

  @Test
  void aTenantOfASharedQueueGetsItsOwnHoursAndTheGuarantee() {
    UsageAnswer answer = ask(new Tenant(Set.of("ears")), By.QUEUE, ALL);

    assertThat(gpuRows(answer)).containsExactly("company=100", "vision=100");
    assertThat(answer.resources().get(0).total())
        .isEqualTo(new UsageHours(100, 92, 8, 192.0, null, 0, 0));
    assertThat(answer.partial()).isTrue();
    assertThat(ask(Viewer.OPERATOR, By.QUEUE, new Scope.Filter(null, "ears", null, null)))
        .isEqualTo(answer);
  }

  @ParameterizedTest
  @EnumSource
  void nothingInATenantsAnswerDependsOnWhatOthersUsed(By by) {
    Sheets othersDiffer =
        new Sheets()
            .day("2020-03-01")
            .add("company/vision", "ears", GPU, new Hours(92, 8, 0, 0, 0, 0))
            .add("company/vision", UsageKey.NO_NAMESPACE, GPU, new Hours(0, 0, 77, 0, 0, 192))
            .add("company/vision", "stranger", "example.com/fpga", new Hours(1, 2, 0, 3, 4, 0))
            .day("2020-03-03");
    Tenant tenant = new Tenant(Set.of("ears"));
    for (Scope.Filter filter :
        List.of(
            ALL,
            new Scope.Filter("company", null, null, null),
            new Scope.Filter("research", null, null, null),
            new Scope.Filter("old", null, "fast", null),
            new Scope.Filter(null, null, null, "cpu"))) {
      sheets = Sheets.twoDays();
      UsageAnswer first = ask(tenant, by, filter);
      sheets = othersDiffer;

      assertThat(ask(tenant, by, filter)).as("%s", filter).isEqualTo(first);
    }
  }

  @Test
  void aDeletedQueuesPastIsForThoseWhoMaySeeItsNamespace() {
    assertThat(gpuRows(ask(new Tenant(Set.of("gone", "lab")), By.QUEUE, ALL)))
        .containsExactly("company=50", "research=50", "old=50");
    assertThat(ask(new Tenant(Set.of()), By.QUEUE, ALL).resources()).isEmpty();
  }

  @Test
  void aTenantIsToldWhatIsLeftOutButNotItsName() {
    sheets.add("secret", UsageKey.OTHERS, GPU, new Hours(9, 0, 0, 0, 0, 0));
    sheets.problems.add("the record secret cannot be read");

    UsageAnswer answer = ask(new Tenant(Set.of("ears")), By.NAMESPACE, ALL);

    assertThat(gpuRows(answer)).containsExactly("ears=100");
    assertThat(answer.warnings()).hasSize(2).noneMatch(warning -> warning.contains("secret"));
    assertThat(ask(Viewer.OPERATOR, By.NAMESPACE, ALL).warnings()).isEqualTo(sheets.problems);
  }

  @Test
  void amongVeryManyNamespacesATenantMustNameItsOwn() {
    for (int i = 0; i < Scope.MOST_NAMESPACES; i++) {
      sheets.add("ci", "run-" + i, GPU, new Hours(1, 0, 0, 0, 0, 0));
    }
    Tenant tenant = new Tenant(Set.of("ears"));

    assertThatThrownBy(() -> ask(tenant, By.NAMESPACE, ALL)).hasMessageContaining("Name yours");
    assertThat(gpuRows(ask(tenant, By.NAMESPACE, new Scope.Filter(null, "ears", null, null))))
        .containsExactly("ears=100");
  }
}
