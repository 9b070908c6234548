package dev.berth.core.lookup;

import dev.berth.core.model.workload.WorkloadKey;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way to read a name that someone typed.
 *
 * @param kind null if none was given
 */
public record Subject(String namespace, @Nullable String kind, String name) {
  private static final Pattern BETWEEN_WORDS = Pattern.compile("\\s*/\\s*|\\s+");
  private static final Pattern WORD = Pattern.compile("[^.].{0,252}");
  private static final Pattern NAMESPACE = Pattern.compile("[-a-z0-9]{1,63}");
  private static final int LONGEST_TEXT = 600;

  /**
   * Every reading, the likeliest first: {@code spark/pi} may begin with a kind or a namespace.
   *
   * @param namespace counts where the text names none
   * @throws IllegalArgumentException if there is no reading
   */
  public static List<Subject> readings(String typed, String namespace) {
    String[] words =
        typed.length() > LONGEST_TEXT ? new String[0] : BETWEEN_WORDS.split(typed.strip(), -1);
    List<Subject> readings =
        Stream.of(words).allMatch(WORD.asMatchPredicate()) ? readings(words, namespace) : List.of();
    if (readings.isEmpty()) {
      throw new IllegalArgumentException(
          "'%s' names no pod or workload. Give NAME, KIND/NAME or NAMESPACE/NAME, as in job/train"
              .formatted(typed));
    }
    return readings;
  }

  private static List<Subject> readings(String[] words, String namespace) {
    if (words.length == 0 || words.length > 3) {
      return List.of();
    }
    String name = words[words.length - 1];
    if (words.length == 1) {
      return List.of(new Subject(namespace, null, name));
    }
    boolean both = words.length == 3;
    List<Subject> readings = new ArrayList<>();
    if (NAMESPACE.matcher(words[0]).matches()) {
      readings.add(new Subject(words[0], both ? KindNames.kindFor(words[1]) : null, name));
    }
    if (!both || NAMESPACE.matcher(words[1]).matches()) {
      boolean likelier = KindNames.isKnown(words[0]) && !(both && KindNames.isKnown(words[1]));
      readings.add(
          likelier ? 0 : readings.size(),
          new Subject(both ? words[1] : namespace, KindNames.kindFor(words[0]), name));
    }
    return readings;
  }

  public boolean mayBeAPod() {
    return kind == null || kind.equals(KindNames.POD);
  }

  public boolean mayBeAWorkload() {
    return !KindNames.POD.equals(kind);
  }

  /** Null unless it is one of the things that have a command of their own. */
  @Nullable String commandInstead() {
    if (kind != null && KindNames.isWordFor(kind, "Queue")) {
      return "queues " + name;
    }
    return Stream.of("node", "partition", "reservation")
        .filter(other -> kind != null && KindNames.isWordFor(kind, other))
        .map(other -> other + "s")
        .findAny()
        .orElse(null);
  }

  /** For a workload or a controller of its namespace. */
  boolean covers(WorkloadKey object) {
    return kind == null ? name.equals(object.name()) : KindNames.covers(kind, name, object);
  }

  /** False if its kind is more likely the name of a namespace. */
  boolean isPlausible() {
    return kind == null || KindNames.isNearAKnownOne(kind);
  }

  @Override
  public String toString() {
    return "%s %s in namespace %s"
        .formatted(kind == null ? "pod or workload" : kind, name, namespace);
  }
}
