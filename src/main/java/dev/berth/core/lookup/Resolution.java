package dev.berth.core.lookup;

import dev.berth.core.model.keys.Spelling;
import dev.berth.core.model.workload.WorkloadKey;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What came of looking for a name in each of its readings.
 *
 * @param subject the reading that was found, else the likeliest
 * @param suggestion what to type instead, if nothing was found and something is near
 */
public record Resolution(Subject subject, @Nullable Found found, @Nullable String suggestion) {

  /** Where to look, with the rights of whoever asks. */
  public interface Source {
    boolean maySee(String namespace);

    /** Throws if that namespace may not be seen. */
    void require(String namespace);

    Optional<Found> find(Subject subject);

    List<WorkloadKey> namesIn(String namespace);

    /** Its namesake in another namespace, for one who may see them all. */
    Optional<Found> findElsewhere(Subject subject);
  }

  /** The readings are those of {@link Subject#readings}. One that may not be seen is not tried. */
  public static Resolution of(List<Subject> readings, Source source) {
    List<Subject> open = readings.stream().filter(it -> source.maySee(it.namespace())).toList();
    for (Subject reading : open) {
      Optional<Found> found = source.find(reading);
      if (found.isPresent()) {
        return new Resolution(reading, found.get(), null);
      }
    }
    Subject likeliest = readings.get(0);
    for (Subject reading : open) {
      Optional<String> near = reading.isPlausible() ? nearest(reading, source) : Optional.empty();
      if (near.isPresent()) {
        return new Resolution(likeliest, null, near.get());
      }
    }
    for (Subject reading : readings) {
      if (reading.commandInstead() != null) {
        return new Resolution(reading, null, null);
      }
    }
    source.require(likeliest.namespace());
    return new Resolution(
        likeliest,
        null,
        source
            .findElsewhere(likeliest)
            .map(it -> typed(it.namespace(), it.kind(), it.name()))
            .orElse(null));
  }

  private static String typed(String namespace, String kind, String name) {
    return String.join("/", namespace, kind.toLowerCase(Locale.ROOT), name);
  }

  private static Optional<String> nearest(Subject reading, Source source) {
    Map<String, WorkloadKey> names = new HashMap<>();
    source.namesIn(reading.namespace()).forEach(key -> names.putIfAbsent(key.name(), key));
    return Spelling.suggestion(reading.name(), names.keySet())
        .map(names::get)
        .map(key -> typed(key.namespace(), KindNames.shown(key), key.name()));
  }

  /** The whole answer if there is no pod to explain, else a footnote to that pod's. */
  public @Nullable String message() {
    if (found != null) {
      return found.message();
    }
    if (subject.commandInstead() != null) {
      return "Why is for pods and workloads. Try: berth " + subject.commandInstead();
    }
    return "Berth knows no %s. %s"
        .formatted(
            subject,
            suggestion != null
                ? "Did you mean " + suggestion + "?"
                : "Check the name and the namespace. Berth forgets what has ended or is gone.");
  }
}
