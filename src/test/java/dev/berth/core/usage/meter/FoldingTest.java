package dev.berth.core.usage.meter;

import static dev.berth.core.usage.UsageKey.OTHERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FoldingTest {
  private final Map<UsageKey, Hours> hours = new HashMap<>();

  @Test
  void aTenantWithManyNamespacesLosesItsSmallestAndNobodyElseLosesAny() {
    for (int i = 1; i <= 500; i++) {
      use(i, "ns" + i, "cpu", "many");
    }
    List.of("a", "b", "c").forEach(namespace -> use(0.5, namespace, "cpu", "few"));

    Map<UsageKey, Hours> folded = Folding.toAtMost(100, totals()).hours();

    assertThat(folded.keySet())
        .hasSizeBetween(70, 100)
        .extracting(UsageKey::namespace)
        .contains("a", "b", "c", "ns500", OTHERS)
        .doesNotContain("ns1");
    assertThat(usedUnder("many", folded)).isEqualTo(500 * 501 / 2);
  }

  @Test
  void manyLeavesAreFoldedUnderTheirParent() {
    for (int i = 1; i <= 500; i++) {
      use(i, "ns" + i, "cpu", "students", "ns" + i);
    }
    List.of("a", "b", "c").forEach(name -> use(0.5, name, "cpu", name));

    Map<UsageKey, Hours> folded = Folding.toAtMost(100, totals()).hours();

    assertThat(folded.keySet())
        .hasSizeBetween(70, 100)
        .extracting(UsageKey::queue)
        .contains("a", "b", "c", "ns500", OTHERS);
    assertThat(usedUnder("students", folded)).isEqualTo(500 * 501 / 2);
  }

  @Test
  void madeUpResourcesCannotCrowdOutARealOne() {
    for (int i = 0; i < 500; i++) {
      use(1000, "rude", "a.example.com/r" + i, "rude");
    }
    use(1, "team", Facts.GPU, "team");

    assertThat(Folding.bounded(totals()).hours().keySet())
        .extracting(UsageKey::resource)
        .hasSize(16 + 2)
        .contains(Facts.GPU, OTHERS);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5, 40, 300})
  void anyBoundIsMetAndNoHourIsLost(int bound) {
    for (int i = 0; i < 600; i++) {
      hours.put(
          new UsageKey(
              "p" + i % 7,
              List.of("d" + i % 150, "q" + i),
              i % 2 == 0 ? "" : "n" + i,
              "r" + i % 11),
          new Hours(1, 2, 3, 4, 5, 6));
    }

    Map<UsageKey, Hours> folded = Folding.toAtMost(bound, totals()).hours();

    assertThat(folded).hasSizeLessThanOrEqualTo(bound);
    assertThat(folded.values().stream().reduce(Hours::plus))
        .contains(new Hours(1, 2, 3, 4, 5, 6).times(600));
  }

  private void use(double amount, String namespace, String resource, String... queues) {
    hours.put(
        new UsageKey("default", List.of(queues), namespace, resource),
        new Hours(0, amount, 0, 0, 0, 0));
  }

  private Totals totals() {
    Span hour = new Span(Facts.START, Facts.START.plusSeconds(3600));
    return new Totals(hour, List.of(hour), Set.of("cpu", Facts.GPU), hours);
  }

  private static double usedUnder(String queue, Map<UsageKey, Hours> hours) {
    return hours.entrySet().stream()
        .filter(entry -> entry.getKey().queues().contains(queue))
        .mapToDouble(entry -> entry.getValue().used())
        .sum();
  }
}
