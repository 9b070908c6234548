package dev.berth.importer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Writes Hadoop's XML from {@code key=value} pairs, which are separated by semicolons. */
abstract class YarnFiles {
  @TempDir Path directory;

  Imported imported(String settings, String... options) {
    return Imported.by(
        Stream.concat(Stream.of("yarn", scheduler(settings)), Stream.of(options))
            .toArray(String[]::new));
  }

  String scheduler(String settings) {
    return write("capacity-scheduler.xml", xml("yarn.scheduler.capacity.", settings));
  }

  String site(String settings) {
    return "--site=" + write("yarn-site.xml", xml("yarn.", settings));
  }

  String namespaces(String yaml) {
    return "--namespaces=" + write("namespaces.yaml", yaml);
  }

  static String refusal(String file, String... options) {
    Cli run =
        Cli.run(
            Stream.concat(Stream.of("import", "yarn", file), Stream.of(options))
                .toArray(String[]::new));
    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    return run.err();
  }

  String write(String name, String text) {
    try {
      return Files.writeString(directory.resolve(name), text).toString();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String xml(String prefix, String settings) {
    return Stream.of(settings.split(";", -1))
        .map(setting -> setting.split("=", 2))
        .map(
            pair ->
                "<property><name>%s%s</name><value>%s</value></property>\n"
                    .formatted(prefix, pair[0].strip(), pair[1]))
        .collect(joining("", "<configuration>\n", "</configuration>\n"));
  }
}
