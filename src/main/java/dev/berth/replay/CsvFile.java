package dev.berth.replay;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.specs.Capacities;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * Reads a table with a header. Whatever is wrong gives an {@link InvalidManifest} with its line.
 */
final class CsvFile {
  private static final long LARGEST_BYTES = 128 << 20;
  private static final int MOST_ROWS = 1_000_000;
  private static final int LONGEST_QUOTE = 40;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?\\d{1,18}(\\.\\d{0,24})?([eE][-+]?\\d{1,2})?");
  private static final CSVFormat FORMAT =
      CSVFormat.DEFAULT.builder().setIgnoreSurroundingSpaces(true).setCommentMarker('#').get();

  /** One line under the header. */
  record Row(String file, int line, List<String> columns, List<String> cells) {
    /** Empty if there is no such column. */
    String text(String column) {
      int index = columns.indexOf(column);
      return index < 0 ? "" : cells.get(index);
    }

    /** A time, rounded to a whole one. */
    long time(String column, long most) {
      return decimal(column, 0, most).setScale(0, RoundingMode.HALF_UP).longValueExact();
    }

    long whole(String column, long least, long most) {
      BigDecimal number = decimal(column, least, most);
      if (number.stripTrailingZeros().scale() > 0) {
        throw invalid(column, "a whole number");
      }
      return number.longValueExact();
    }

    long wholeOr(long otherwise, String column, long least, long most) {
      return text(column).isEmpty() ? otherwise : whole(column, least, most);
    }

    /** The column has the resource's name. Empty is none. */
    Resources quantity(String resource) {
      try {
        return text(resource).isEmpty()
            ? Resources.NONE
            : Resources.of(Capacities.parse(Map.of(resource, text(resource))));
      } catch (IllegalArgumentException notOne) {
        throw invalid(
            resource,
            "a quantity such as " + (resource.equals(Resources.CPU) ? "4 or 500m" : "16Gi"));
      }
    }

    private BigDecimal decimal(String column, long least, long most) {
      BigDecimal number =
          NUMBER.matcher(text(column)).matches() ? new BigDecimal(text(column)) : null;
      if (number == null
          || number.compareTo(BigDecimal.valueOf(least)) < 0
          || number.compareTo(BigDecimal.valueOf(most)) > 0) {
        throw invalid(column, "a number from %d to %d".formatted(least, most));
      }
      return number;
    }

    InvalidManifest invalid(String column, String expected) {
      return new InvalidManifest(
          file, line, "%s must be %s, not %s".formatted(column, expected, quoted(text(column))));
    }
  }

  /** The columns' names, in lower case. */
  record Header(String file, int line, List<String> columns) {
    boolean has(String column) {
      return columns.contains(column);
    }

    void require(String... needed) {
      List<String> missing = Stream.of(needed).filter(column -> !has(column)).toList();
      if (!missing.isEmpty()) {
        throw new InvalidManifest(
            file,
            line,
            "the header lacks "
                + String.join(", ", missing)
                + (columns.size() == 1 ? ": separate the columns with commas" : ""));
      }
    }

    /** A misspelt column would otherwise read as empty. */
    void allowOnly(String... known) {
      for (String column : columns) {
        if (!column.isEmpty() && !List.of(known).contains(column)) {
          throw new InvalidManifest(
              file,
              line,
              "there is no column %s: use %s".formatted(quoted(column), String.join(", ", known)));
        }
      }
    }
  }

  private CsvFile() {}

  /** {@code format} checks the header, and says how a row is read. */
  static <T> List<T> read(Path path, Function<Header, Function<Row, T>> format) {
    String file = path.toString();
    try (Reader text = new YamlUnicodeReader(Files.newInputStream(path));
        CSVParser parser = FORMAT.parse(text)) {
      if (Files.size(path) > LARGEST_BYTES) {
        throw new InvalidManifest(file, "is over " + (LARGEST_BYTES >> 20) + " MiB");
      }
      return read(file, parser, format);
    } catch (UncheckedIOException failure) {
      throw unreadable(path, requireNonNull(failure.getCause()));
    } catch (IOException failure) {
      throw unreadable(path, failure);
    }
  }

  private static <T> List<T> read(
      String file, CSVParser parser, Function<Header, Function<Row, T>> format) {
    List<T> read = new ArrayList<>();
    List<String> columns = List.of();
    Function<Row, T> reader = null;
    for (CSVRecord record : parser) {
      int line = (int) parser.getCurrentLineNumber();
      List<String> cells =
          record.stream().map(cell -> cell.replace('\u00a0', ' ').strip()).toList();
      if (cells.stream().allMatch(String::isEmpty)) {
        continue;
      }
      if (reader == null) {
        columns = columnsOf(file, line, cells);
        reader = format.apply(new Header(file, line, columns));
      } else if (cells.size() != columns.size()) {
        throw new InvalidManifest(
            file,
            line,
            "the row has %d cells, and the header %d".formatted(cells.size(), columns.size()));
      } else if (read.size() == MOST_ROWS) {
        throw new InvalidManifest(file, line, "there are more than " + MOST_ROWS + " rows");
      } else {
        read.add(reader.apply(new Row(file, line, columns, cells)));
      }
    }
    if (read.isEmpty()) {
      throw new InvalidManifest(file, "has no rows under a header");
    }
    return read;
  }

  private static List<String> columnsOf(String file, int line, List<String> cells) {
    List<String> columns = cells.stream().map(cell -> cell.toLowerCase(Locale.ROOT)).toList();
    Set<String> seen = new HashSet<>();
    for (String column : columns) {
      if (!column.isEmpty() && !seen.add(column)) {
        throw new InvalidManifest(file, line, "the header has " + quoted(column) + " twice");
      }
    }
    return columns;
  }

  private static InvalidManifest unreadable(Path path, IOException failure) {
    if (failure instanceof CharacterCodingException) {
      return new InvalidManifest(path.toString(), "is not UTF-8 text: save it as UTF-8");
    }
    return failure instanceof CSVException
        ? new InvalidManifest(path.toString(), "is not CSV: " + failure.getMessage())
        : ManifestReader.unreadable(path, failure);
  }

  private static String quoted(String cell) {
    String text = cell.replaceAll("\\R", "\\\\n");
    return text.isEmpty()
        ? "empty"
        : '"'
            + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text)
            + '"';
  }
}
