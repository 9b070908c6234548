package dev.berth.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link ManualIT} is only as strict as this comparison. */
class StepTest {
  private final List<Step> steps =
      Step.of(
          new Page.Block(
              "console",
              """
              $ kubectl apply \\
                  -f job.yaml
              $ kubectl get pods
              train-x2x4q   Running   5s   ...
              train-9bzkw   Running   5s   ...
              """,
              true));

  @Test
  void onlyACommandThatLooksIsRepeated() {
    assertThat(steps).extracting(Step::onlyLooks).containsExactly(false, true);
    assertThat(steps.get(0).command()).endsWith("job.yaml");
  }

  @Test
  void namesAndAgesMayDifferButNotStatesOrCounts() {
    Step get = steps.get(1);
    String running = "train-7qqjd Running 1m2s node-1\n";

    assertThat(get.missingFrom(running + running)).isEmpty();
    assertThat(get.missingFrom(running)).hasSize(1);
    assertThat(get.missingFrom(running + running.replace("Running", "Pending"))).hasSize(1);
  }
}
