package dev.berth.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Types the commands of the tutorial and of every task into one demo, as a reader would. */
@RealCluster
class ManualIT {
  private static final int MOST_BLOCKS_NOT_RUN = 4;

  /** These build on one another. Every other page leaves the demo as it found it. */
  private static final List<String> LAST = List.of("install.md", "upgrade.md", "uninstall.md");

  @Test
  void everyCommandWorksAndPrintsWhatItsPageShows(Cluster cluster, @TempDir Path home)
      throws IOException {
    Page tutorial = Page.at(Path.of("docs/tutorial.md"));
    List<Page> pages =
        Stream.concat(Stream.of(tutorial), Page.under("docs/tasks").stream())
            .sorted(
                Comparator.comparing(page -> LAST.indexOf(page.path().getFileName().toString())))
            .toList();
    assertThat(pages.stream().flatMap(page -> page.blocks().stream()))
        .filteredOn(block -> !block.runs())
        .hasSizeLessThanOrEqualTo(MOST_BLOCKS_NOT_RUN);
    Step demo = stepsOf(tutorial).get(0);

    try (Terminal terminal = new Terminal(home, cluster.sandbox().programs(), demo.command())) {
      for (Page page : pages) {
        for (Step step : stepsOf(page)) {
          if (step.equals(demo)) {
            assertThat(step.missingFrom(terminal.greeting())).isEmpty();
          } else if (step.onlyLooks()) {
            await().untilAsserted(() -> check(page, step, terminal));
          } else {
            check(page, step, terminal);
          }
        }
      }
    }
  }

  private static List<Step> stepsOf(Page page) {
    return page.blocks().stream()
        .filter(Page.Block::runs)
        .flatMap(block -> Step.of(block).stream())
        .toList();
  }

  private static void check(Page page, Step step, Terminal terminal) throws IOException {
    Terminal.Result result = terminal.run(step.command());
    String story = "%s%n$ %s%n%s".formatted(page, step.command(), result.output());
    assertThat(result.exitCode()).as(story).isZero();
    assertThat(step.missingFrom(result.output())).as(story).isEmpty();
  }
}
