package dev.berth.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Shows that a change to the code changes no decision. The first run with a directory records into
 * it, and later ones compare.
 */
@EnabledIfSystemProperty(named = SameDecisionsTest.DIRECTORY, matches = ".+")
class SameDecisionsTest {
  static final String DIRECTORY = "berth.recordings";
  private static final String TRACE = "berth.trace";

  @Test
  void everySeedGoesAsRecorded() {
    long first = Long.getLong("berth.simulator.first", 0);

    List<String> differences =
        LongStream.range(first, first + Long.getLong("berth.simulator.seeds", 2_000))
            .mapToObj(seed -> differenceFromRecording("seed-" + seed, Transcript.ofSeed(seed)))
            .flatMap(Optional::stream)
            .toList();

    assertThat(differences).as("%d seeds differ", differences.size()).isEmpty();
  }

  @Test
  @EnabledIfSystemProperty(named = TRACE, matches = ".+")
  void aTraceReplaysAsRecorded() {
    String table = Cli.run("simulate", System.getProperty(TRACE)).output();

    assertThat(differenceFromRecording("trace", table.lines().toList())).isEmpty();
  }

  private static Optional<String> differenceFromRecording(String name, List<String> lines) {
    List<String> recorded = recorded(Path.of(System.getProperty(DIRECTORY), name + ".gz"), lines);
    int at = Arrays.mismatch(recorded.toArray(), lines.toArray());
    return at < 0
        ? Optional.empty()
        : Optional.of(
            "%n%s, line %d%n  was: %s%n  is:  %s"
                .formatted(name, at + 1, lineAt(at, recorded), lineAt(at, lines)));
  }

  private static String lineAt(int index, List<String> lines) {
    return index < lines.size() ? lines.get(index) : "the end";
  }

  private static List<String> recorded(Path file, List<String> ifNew) {
    try {
      if (Files.notExists(file)) {
        Files.createDirectories(file.getParent());
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
          out.write(String.join("\n", ifNew).getBytes(UTF_8));
        }
      }
      try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
        return new String(in.readAllBytes(), UTF_8).lines().toList();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
