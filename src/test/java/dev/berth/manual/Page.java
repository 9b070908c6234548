package dev.berth.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file of the project. */
public record Page(Path path, String text) {
  private static final Pattern FENCED =
      Pattern.compile("(?ms)^(?:<!-- not run: ([^\n]+) -->\n)?```(\\w*)\n(.*?)^```$");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");
  private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");

  /** A fenced block. It does not run if the line before it is {@code <!-- not run: WHY -->}. */
  public record Block(String language, String text, boolean runs) {}

  public static Page at(Path path) {
    try {
      return new Page(path, Files.readString(path));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The pages in a directory and below it, by path. */
  public static List<Page> under(String directory) {
    try (Stream<Path> files = Files.walk(Path.of(directory))) {
      return files.filter(file -> file.toString().endsWith(".md")).sorted().map(Page::at).toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public List<Block> blocks() {
    return FENCED
        .matcher(text)
        .results()
        .map(block -> new Block(block.group(2), block.group(3), block.group(1) == null))
        .toList();
  }

  /** The targets of its links and images, but for those on other sites. */
  List<String> links() {
    return LINK.matcher(prose())
        .results()
        .map(link -> link.group(1))
        .filter(target -> !target.matches("[a-z]+:.*"))
        .toList();
  }

  /** Its headings' anchors, as GitHub makes them. */
  List<String> anchors() {
    return HEADING
        .matcher(prose())
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(heading -> heading.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** As {@code wc -w} counts them, so with commands, output and the bars of tables. */
  int words() {
    return text.strip().split("\\s+", -1).length;
  }

  private String prose() {
    return FENCED.matcher(text).replaceAll("");
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
