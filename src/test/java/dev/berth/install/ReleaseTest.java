package dev.berth.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What would otherwise show only once a tag is pushed. */
class ReleaseTest {
  @Test
  void theImagesBuildIsGivenEveryFileThatItCopies() throws IOException {
    List<String> copied =
        Files.readAllLines(Path.of("Dockerfile")).stream()
            .filter(line -> line.startsWith("COPY ") && !line.contains("--from"))
            .map(line -> List.of(line.split(" ", -1)))
            .flatMap(words -> words.subList(1, words.size() - 1).stream())
            .map(source -> "!" + source)
            .toList();

    assertThat(copied).isNotEmpty().isSubsetOf(Files.readAllLines(Path.of(".dockerignore")));
  }

  @ParameterizedTest
  @CsvSource({
    "v1.2.3, 1.2.3, 1.2.3, ''",
    "1.2.3, 1.2.3, 1.2.3, 'the tag must be like v1.2.3 or v1.2.3-rc.1, not 1.2.3'",
    "v1.2.4, 1.2.4, 1.2.4, 'the tag is v1.2.4, but the version in pom.xml is 1.2.3'",
    "v1.2.3, 1.2.2, 1.2.3, 'the tag is v1.2.3, but the chart''s appVersion is 1.2.2'",
    "v1.2.3, 1.2.3, Unreleased, 'CHANGELOG.md has no section ''## 1.2.3'''"
  })
  void aTagMustBeTheVersionEverywhere(
      String tag, String appVersion, String heading, String refusal, @TempDir Path root)
      throws IOException, InterruptedException {
    for (String file : List.of(".ci/release", ".ci/tools.sh", "pom.xml", "helm/berth/Chart.yaml")) {
      Files.createDirectories(root.resolve(file).getParent());
      Files.writeString(
          root.resolve(file),
          Files.readString(Path.of(file))
              .replaceAll("(?m)^(  <version>|version: )[-\\w.]+", "$1" + "1.2.3")
              .replaceAll("(?m)^appVersion: .*", "appVersion: " + appVersion));
    }
    Files.writeString(root.resolve("CHANGELOG.md"), "## %s\n\n- News\n".formatted(heading));

    Process check =
        new ProcessBuilder("bash", root.resolve(".ci/release").toString(), "check", tag).start();

    assertThat(new String(check.getErrorStream().readAllBytes(), UTF_8).strip())
        .isEqualTo(refusal.isEmpty() ? "" : "release: " + refusal);
    assertThat(check.waitFor()).isEqualTo(refusal.isEmpty() ? 0 : 1);
  }
}
