package dev.berth.manual;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's links, size and manifests. */
class PagesTest {
  private static final Path INDEX = Path.of("docs/README.md");
  private static final List<Page> MANUAL = Page.under("docs");
  private static final List<Page> ALL =
      Stream.concat(
              Stream.of("README.md", "CHANGELOG.md").map(Path::of).map(Page::at), MANUAL.stream())
          .toList();

  /** A path from the project's root. One inside a URL has a slash before it. */
  private static final Pattern DOCS_PATH =
      Pattern.compile("(?<![\\w/.-])docs/[\\w/.-]*\\w(#[\\w-]+)?");

  private static final Pattern EXAMPLE_PATH = Pattern.compile("deploy/examples/[\\w/.-]*\\w");

  @Test
  void everyLinkLeadsToAFileAndAHeading() {
    List<String> broken = new ArrayList<>();
    for (Page page : ALL) {
      page.links().stream()
          .filter(link -> !exists(page.path(), link))
          .forEach(link -> broken.add(page + ": " + link));
      EXAMPLE_PATH
          .matcher(page.text())
          .results()
          .filter(example -> !Files.exists(Path.of(example.group())))
          .forEach(example -> broken.add(page + ": " + example.group()));
    }

    assertThat(broken).isEmpty();
  }

  @Test
  void everyPageThatAnotherFileNamesIsThere() throws IOException {
    List<String> named = new ArrayList<>();
    for (String root :
        List.of(".ci", ".github", "Dockerfile", "bin", "deploy", "helm", "pom.xml", "src")) {
      try (Stream<Path> files = Files.walk(Path.of(root))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          DOCS_PATH
              .matcher(Files.readString(file, ISO_8859_1))
              .results()
              .forEach(path -> named.add(path.group()));
        }
      }
    }

    assertThat(named).contains("docs/reference/alerts.md#berthnoleader");
    assertThat(named).filteredOn(path -> !exists(Path.of("README.md"), path)).isEmpty();
  }

  @Test
  void theIndexLinksEveryPage() {
    assertThat(MANUAL)
        .extracting(Page::path)
        .filteredOn(path -> !path.equals(INDEX))
        .isSubsetOf(Page.at(INDEX).links().stream().map(INDEX::resolveSibling).toList());
  }

  @Test
  void outsideTheReferenceItIsShort() {
    List<Page> read =
        MANUAL.stream().filter(page -> !page.path().startsWith("docs/reference")).toList();

    assertThat(read).hasSizeLessThanOrEqualTo(22);
    assertThat(read.stream().mapToInt(Page::words).sum()).isLessThanOrEqualTo(22_000);
  }

  @Test
  void everyWholeManifestOfBerthsIsValid(@TempDir Path directory) throws IOException {
    List<String> manifests =
        ALL.stream()
            .flatMap(page -> page.blocks().stream())
            .map(Page.Block::text)
            .filter(text -> text.startsWith("apiVersion: berth.dev/"))
            .toList();

    assertThat(manifests).isNotEmpty();
    for (String manifest : manifests) {
      Path file = Files.writeString(directory.resolve("manifest.yaml"), manifest);
      Cli verdict = Cli.run("validate", "-f", file.toString());
      assertThat(verdict.exitCode()).as("%s%n%s", manifest, verdict.err()).isZero();
    }
  }

  private static boolean exists(Path from, String link) {
    String[] parts = link.split("#", -1);
    Path target = parts[0].isEmpty() ? from : from.resolveSibling(parts[0]);
    return Files.exists(target)
        && (parts.length == 1 || Page.at(target).anchors().contains(parts[1]));
  }
}
