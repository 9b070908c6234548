package dev.berth.kube.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordName;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.RecordStore.Listed;
import dev.berth.kube.records.RecordStore.Stored;
import dev.berth.kube.records.StoreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * One topic's lines, packed into a bounded number of records. A line stays in its record, and a new
 * one goes into the first with room, so a change is mostly one write.
 */
final class PackedLines<T> {
  /** Before compression, so that a record fits however badly it compresses. */
  static final int RECORD_BYTES = 480 * 1024;

  /** How soon a record that somebody has deleted or mended is noticed. */
  private static final Duration BETWEEN_LISTS = Duration.ofMinutes(1);

  private static final int LONGEST_CAUSE = 200;

  /** A record as it was last read or written. It has no lines if it is not to be touched. */
  private record Known(String version, @Nullable List<Line> lines) {}

  private final RecordStore store;
  private final RecordHealth health;
  private final LineFormat<T> format;
  private final int mostRecords;
  private final Map<String, Known> known = new HashMap<>();
  private Instant listAt = Instant.MIN;

  PackedLines(RecordStore store, RecordHealth health, LineFormat<T> format, int mostRecords) {
    this.store = store;
    this.health = health;
    this.format = format;
    this.mostRecords = mostRecords;
  }

  /** Whether {@link #refresh} must come before the next write: at first, and after a failure. */
  boolean isStale(Instant now) {
    return !now.isBefore(listAt);
  }

  List<Listed> list() throws StoreException {
    return store.list(format.topic());
  }

  /** Reads the records that are not as they were known, and hands over the entries of each. */
  void refresh(List<Listed> listed, Instant now, BiConsumer<T, Line> found) throws StoreException {
    List<String> keys = listed.stream().map(each -> each.name().key()).toList();
    List.copyOf(known.keySet()).stream().filter(key -> !keys.contains(key)).forEach(this::forget);
    for (Listed each : listed) {
      String key = each.name().key();
      Known old = known.get(key);
      if (old == null || !old.version.equals(each.version())) {
        Optional<Stored> stored = store.read(each.name());
        if (stored.isPresent()) {
          known.put(key, new Known(stored.get().version(), read(each.name(), stored.get(), found)));
        } else {
          forget(key);
        }
      }
    }
    listAt = now.plus(BETWEEN_LISTS);
  }

  private void forget(String key) {
    known.remove(key);
    health.readable(nameOf(key));
  }

  private @Nullable List<Line> read(RecordName name, Stored stored, BiConsumer<T, Line> found) {
    if (stored.format() > format.version()) {
      health.unreadable(
          name,
          "has the later format %d, and this version of Berth reads %d"
              .formatted(stored.format(), format.version()));
      return null;
    }
    List<T> entries = new ArrayList<>();
    try {
      for (String line : unpack(stored.data()).lines().toList()) {
        entries.add(format.read(line));
      }
    } catch (IOException damaged) {
      String cause = damaged.getMessage() == null ? "it ends too soon" : damaged.getMessage();
      health.unreadable(
          name, "is damaged: " + cause.substring(0, Math.min(cause.length(), LONGEST_CAUSE)));
      return null;
    }
    health.readable(name);
    List<Line> lines = new ArrayList<>();
    for (T entry : entries) {
      Line line = format.write(entry);
      lines.add(line);
      found.accept(entry, line);
    }
    return lines;
  }

  /** Makes the records hold these lines. Returns whether that took a write. */
  boolean write(List<Line> wanted) throws StoreException {
    boolean wrote = false;
    Instant nextList = listAt;
    listAt = Instant.MIN;
    for (Map.Entry<String, Packing> entry : pack(wanted).entrySet()) {
      wrote |= write(entry.getKey(), entry.getValue().lines);
    }
    listAt = nextList;
    return wrote;
  }

  private boolean write(String key, List<Line> lines) throws StoreException {
    Known old = known.get(key);
    if (lines.equals(old == null ? List.of() : old.lines)) {
      return false;
    }
    if (old != null && lines.isEmpty()) {
      store.delete(nameOf(key), old.version);
      known.remove(key);
    } else {
      String version =
          store.write(nameOf(key), format.version(), zip(lines), old == null ? null : old.version);
      known.put(key, new Known(version, lines));
    }
    return true;
  }

  /** What finds no room is left out, which takes several unreadable records. */
  private SortedMap<String, Packing> pack(List<Line> wanted) {
    Map<String, Line> left = new LinkedHashMap<>();
    wanted.forEach(line -> left.put(line.key(), line));
    SortedMap<String, Packing> records = new TreeMap<>();
    for (int i = 0; i < mostRecords; i++) {
      records.put(String.format(Locale.ROOT, "%02d", i), new Packing());
    }
    known.forEach(
        (key, record) -> {
          if (record.lines == null) {
            records.remove(key);
            return;
          }
          Packing packing = records.computeIfAbsent(key, unused -> new Packing());
          for (Line old : record.lines) {
            left.computeIfPresent(old.key(), (unused, line) -> packing.takes(line) ? null : line);
          }
        });
    for (Line line : left.values()) {
      for (Packing packing : records.values()) {
        if (packing.takes(line)) {
          break;
        }
      }
    }
    return records;
  }

  private RecordName nameOf(String key) {
    return new RecordName(format.topic(), key);
  }

  private static byte[] zip(List<Line> lines) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream zipped = new GZIPOutputStream(bytes)) {
      for (Line line : lines) {
        zipped.write((line.json() + "\n").getBytes(UTF_8));
      }
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return bytes.toByteArray();
  }

  private static String unpack(byte[] data) throws IOException {
    try (InputStream unzipped = new GZIPInputStream(new ByteArrayInputStream(data))) {
      byte[] text = unzipped.readNBytes(RECORD_BYTES + 1);
      if (text.length > RECORD_BYTES) {
        throw new IOException("it unpacks to more than " + RECORD_BYTES + " bytes");
      }
      return new String(text, UTF_8);
    }
  }

  private static final class Packing {
    final List<Line> lines = new ArrayList<>();
    int bytes;

    boolean takes(Line line) {
      if (bytes + line.size() > RECORD_BYTES) {
        return false;
      }
      bytes += line.size();
      return lines.add(line);
    }
  }
}
