package dev.berth.kube.usage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.meter.Folding;
import dev.berth.core.usage.meter.Totals;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Totals as JSON in gzip: a table by columns, which packs better than rows would. */
final class UsageFormat {
  static final int VERSION = 1;
  static final int MOST_BYTES = 384 * 1024;

  /** So that totals always fit once their keys are folded. */
  private static final int MOST_OFFERED = 500;

  private static final int MOST_UNPACKED = 8 * 1024 * 1024;
  private static final List<String> OF_QUEUES = List.of("lent", "guaranteed");
  private static final List<String> OF_NAMESPACES =
      List.of("entitled", "borrowed", "lost", "waited");

  /** For totals that are added to again and again, so that no error builds up. */
  private static final int INTERIM_DIGITS = 9;

  private static final int DIGITS = 6;

  /** For totals of more than {@link #LARGE} bytes. A day's are then still within 0.1%. */
  private static final int FEWEST_DIGITS = 4;

  private static final int LARGE = 48 * 1024;

  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  record Times(String from, String to) {
    static Times of(Span span) {
      return new Times(span.from().toString(), span.to().toString());
    }

    Span span() {
      return new Span(Instant.parse(from), Instant.parse(to));
    }
  }

  record Queue(String partition, List<String> path, List<String> namespaces) {}

  /**
   * {@code hours} has a column for each resource and measure, unless it would be all zeros: with a
   * figure for each queue, or for each namespace of one queue after another.
   */
  record Table(
      Times counted,
      List<Times> measured,
      List<String> offered,
      List<Queue> queues,
      Map<String, Map<String, double[]>> hours) {}

  /** A key without its resource. */
  private record Line(String partition, List<String> path, String namespace) {
    UsageKey keyOf(String resource) {
      return new UsageKey(partition, path, namespace, resource);
    }

    static List<Line> ofQueues(List<Queue> queues) {
      return queues.stream()
          .map(it -> new Line(it.partition, it.path, UsageKey.NO_NAMESPACE))
          .toList();
    }

    static List<Line> ofNamespaces(List<Queue> queues) {
      return queues.stream()
          .flatMap(it -> it.namespaces.stream().map(name -> new Line(it.partition, it.path, name)))
          .toList();
    }
  }

  private UsageFormat() {}

  /** Folds names until the totals fit. */
  static byte[] encode(Totals totals, Slot slot) {
    boolean isFinal = slot.isDay() || totals.counted().to().equals(slot.end());
    int digits = isFinal ? DIGITS : INTERIM_DIGITS;
    Totals fitting = Folding.bounded(totals);
    try {
      while (true) {
        byte[] json = MAPPER.writeValueAsBytes(tableOf(fitting, new MathContext(digits)));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed)) {
          gzip.write(json);
        }
        if (digits == DIGITS && packed.size() > LARGE) {
          digits = FEWEST_DIGITS;
        } else if (json.length > MOST_UNPACKED || packed.size() > MOST_BYTES) {
          fitting = Folding.toAtMost(fitting.size() * 3 / 4, fitting);
        } else {
          return packed.toByteArray();
        }
      }
    } catch (IOException notInMemory) {
      throw new UncheckedIOException(notInMemory);
    }
  }

  private static Table tableOf(Totals totals, MathContext digits) {
    List<Queue> queues = queuesIn(totals);
    Map<Line, Integer> places = new HashMap<>();
    List<Line> ofNamespaces = Line.ofNamespaces(queues);
    for (List<Line> lines : List.of(Line.ofQueues(queues), ofNamespaces)) {
      IntStream.range(0, lines.size()).forEach(i -> places.put(lines.get(i), i));
    }
    Map<String, Map<String, double[]>> columns = new TreeMap<>();
    totals
        .hours()
        .forEach(
            (key, it) -> {
              Line line = new Line(key.partition(), key.queues(), key.namespace());
              boolean ofQueue = key.namespace().equals(UsageKey.NO_NAMESPACE);
              List<String> measures = ofQueue ? OF_QUEUES : OF_NAMESPACES;
              int length = ofQueue ? queues.size() : ofNamespaces.size();
              double[] values =
                  ofQueue
                      ? new double[] {it.lent(), it.guaranteed()}
                      : new double[] {it.entitled(), it.borrowed(), it.lost(), it.waited()};
              for (int i = 0; i < values.length; i++) {
                if (values[i] > 0) {
                  double[] column =
                      columns
                          .computeIfAbsent(key.resource(), unused -> new TreeMap<>())
                          .computeIfAbsent(measures.get(i), unused -> new double[length]);
                  column[requireNonNull(places.get(line))] =
                      BigDecimal.valueOf(values[i]).round(digits).doubleValue();
                }
              }
            });
    return new Table(
        Times.of(totals.counted()),
        totals.measured().stream().map(Times::of).toList(),
        totals.offered().stream().sorted().limit(MOST_OFFERED).toList(),
        queues,
        columns);
  }

  private static List<Queue> queuesIn(Totals totals) {
    Map<Line, SortedSet<String>> namespaces = new HashMap<>();
    for (UsageKey key : totals.hours().keySet()) {
      namespaces
          .computeIfAbsent(new Line(key.partition(), key.queues(), ""), unused -> new TreeSet<>())
          .add(key.namespace());
    }
    namespaces.values().forEach(names -> names.remove(UsageKey.NO_NAMESPACE));
    return namespaces.entrySet().stream()
        .map(it -> new Queue(it.getKey().partition, it.getKey().path, List.copyOf(it.getValue())))
        .sorted(Comparator.comparing(Queue::partition).thenComparing(it -> it.path.toString()))
        .toList();
  }

  /** The exception's message goes on from the Record's name. */
  static Totals decode(int version, byte[] data, Slot slot) throws IOException {
    if (version != VERSION) {
      throw new IOException(
          "has format %d, and this version of Berth reads only %d".formatted(version, VERSION));
    }
    try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(data))) {
      return totalsOf(MAPPER.readValue(json.readNBytes(MOST_UNPACKED), Table.class), slot);
    } catch (JsonProcessingException | NullPointerException notATable) {
      // The parser's own words would quote one tenant's names to another.
      throw new IOException("is damaged: it is not a table of usage in JSON", notATable);
    } catch (IOException notPacked) {
      throw new IOException("is damaged: it is not whole gzip", notPacked);
    } catch (IllegalArgumentException | DateTimeException unsound) {
      throw new IOException("is damaged: " + unsound.getMessage(), unsound);
    }
  }

  private static Totals totalsOf(Table table, Slot slot) {
    Span counted = table.counted().span();
    require(!counted.from().isBefore(slot.start()), "it begins before the time in its name");
    require(!counted.to().isAfter(slot.end()), "it ends after the time in its name");
    List<Span> measured = table.measured().stream().map(Times::span).toList();
    Instant reached = counted.from();
    for (Span span : measured) {
      require(
          !span.from().isBefore(reached) && !span.to().isAfter(counted.to()),
          "its measured times are out of order");
      reached = span.to();
    }
    List<Queue> queues =
        table.queues().stream()
            .map(it -> new Queue(it.partition, List.copyOf(it.path), List.copyOf(it.namespaces)))
            .toList();
    require(queues.stream().noneMatch(it -> it.path.isEmpty()), "a queue has no name");
    List<Line> ofQueues = Line.ofQueues(queues);
    List<Line> ofNamespaces = Line.ofNamespaces(queues);
    Map<UsageKey, Hours> hours = new HashMap<>();
    for (Map.Entry<String, Map<String, double[]>> each : table.hours().entrySet()) {
      String resource = each.getKey();
      Map<String, double[]> columns = new HashMap<>(each.getValue());
      double[][] own = take(OF_QUEUES, columns, ofQueues.size());
      double[][] its = take(OF_NAMESPACES, columns, ofNamespaces.size());
      require(columns.isEmpty(), "it has an unknown measure");
      for (int i = 0; i < ofQueues.size(); i++) {
        put(hours, ofQueues.get(i).keyOf(resource), new Hours(0, 0, own[0][i], 0, 0, own[1][i]));
      }
      for (int i = 0; i < ofNamespaces.size(); i++) {
        Hours line = new Hours(its[0][i], its[1][i], 0, its[2][i], its[3][i], 0);
        put(hours, ofNamespaces.get(i).keyOf(resource), line);
      }
    }
    return new Totals(counted, measured, Set.copyOf(table.offered()), hours);
  }

  private static void put(Map<UsageKey, Hours> all, UsageKey key, Hours hours) {
    if (!hours.equals(Hours.NONE)) {
      all.merge(key, hours, Hours::plus);
    }
  }

  private static double[][] take(List<String> measures, Map<String, double[]> columns, int length) {
    double[][] taken = new double[measures.size()][];
    for (int i = 0; i < taken.length; i++) {
      taken[i] = requireNonNullElse(columns.remove(measures.get(i)), new double[length]);
      require(taken[i].length == length, "its columns differ in length");
      for (double value : taken[i]) {
        require(Double.isFinite(value) && value >= 0, "it has hours that are negative or endless");
      }
    }
    return taken;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
