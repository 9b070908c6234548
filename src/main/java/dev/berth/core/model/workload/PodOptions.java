package dev.berth.core.model.workload;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Cardinality;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.keys.RoleMinimums;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A pod's {@code berth.dev} options. An invalid one reads as absent, and sets {@code problem}.
 *
 * @param fallbackPartitions null to follow its queue
 * @param unknown labels and annotations that Berth does not know, and that are no near miss of one
 *     it does
 */
public record PodOptions(
    @Nullable Integer minPods,
    Map<String, Integer> roleMinPods,
    @Nullable String within,
    @Nullable Placement placement,
    @Nullable Integer priority,
    @Nullable Integer maxPerNode,
    @Nullable Cardinality cardinality,
    boolean isolated,
    @Nullable Boolean evictable,
    @Nullable Boolean movable,
    @Nullable Duration expectedRuntime,
    @Nullable ExpectedPods workers,
    Set<String> excluded,
    List<String> favored,
    List<String> unfavored,
    @Nullable List<String> fallbackPartitions,
    List<String> unknown,
    @Nullable Refusal problem) {
  /** Kubernetes supports no more pods than this in a cluster. */
  static final int MOST_PODS = 150_000;

  static final Pattern LEVEL = Pattern.compile("([-a-z0-9.]{1,253}/)?[A-Za-z0-9][-\\w.]{0,62}");
  static final String A_LEVEL = "a level, such as host, rack or zone, or a node label key";

  private static final int LONGEST_QUOTE = 64;
  private static final PodOptions NONE = new Reader(Map.of(), "", List.of()).read();

  public static PodOptions parse(Map<String, String> annotations) {
    return parse(annotations, "", List.of());
  }

  /** {@code slips} are the problems of its keys, as against those of their values. */
  static PodOptions parse(Map<String, String> options, String role, List<String> slips) {
    return options.isEmpty() && slips.isEmpty() ? NONE : new Reader(options, role, slips).read();
  }

  static String complaint(String key, String text, String expected) {
    String quote = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return "%s is \"%s\", but must be %s"
        .formatted(key, quote.replaceAll("\\p{Cc}", " "), expected);
  }

  private static final class Reader {
    private static final Pattern NUMBER = Pattern.compile("[+-]?[0-9]{1,18}");

    private final SortedMap<String, String> unread;
    private final String role;
    private final List<String> problems = new ArrayList<>();

    Reader(Map<String, String> options, String role, List<String> slips) {
      this.role = role;
      unread = new TreeMap<>(options);
      problems.addAll(slips);
    }

    PodOptions read() {
      Integer minPods = number(Keys.MIN_PODS, 1, MOST_PODS);
      return new PodOptions(
          minPods,
          roleMinPods(minPods),
          within(),
          placement(),
          number(Keys.PRIORITY, Integer.MIN_VALUE, Integer.MAX_VALUE),
          number(Keys.MAX_PER_NODE, 1, MOST_PODS),
          cardinality(),
          Boolean.TRUE.equals(flag(Keys.ISOLATED)),
          flag(Keys.EVICTABLE),
          flag(Keys.MOVABLE),
          duration(Keys.EXPECTED_RUNTIME),
          workers(),
          Set.copyOf(names(Keys.EXCLUDED)),
          names(Keys.FAVORED_NODES),
          names(Keys.UNFAVORED_NODES),
          fallbackPartitions(),
          List.copyOf(unread.keySet()),
          problems.isEmpty()
              ? null
              : new Refusal(Reason.INVALID_ANNOTATION, String.join("; ", problems)));
    }

    private @Nullable String text(String key) {
      String value = unread.remove(key);
      return value == null ? null : value.strip();
    }

    private @Nullable Integer number(String key, int least, int most) {
      String text = text(key);
      if (text == null) {
        return null;
      }
      if (NUMBER.matcher(text).matches()) {
        long value = Long.parseLong(text);
        if (value >= least && value <= most) {
          return (int) value;
        }
      }
      reject(key, text, "a whole number from " + least + " to " + most);
      return null;
    }

    private Map<String, Integer> roleMinPods(@Nullable Integer minPods) {
      String text = text(Keys.ROLE_MIN_PODS);
      if (text == null) {
        return Map.of();
      }
      boolean isForItsOwn = text.matches("[0-9]{1,6}");
      Map<String, Integer> minimums =
          isForItsOwn ? Map.of(role, Integer.valueOf(text)) : RoleMinimums.read(text);
      if (minimums == null) {
        reject(
            Keys.ROLE_MIN_PODS,
            text,
            "a whole number, or up to %d roles as in compute=2,store=1"
                .formatted(RoleMinimums.MOST_ROLES));
      } else if (isForItsOwn && role.isEmpty()) {
        problems.add(Keys.ROLE_MIN_PODS + " is for the pod's role, so it needs " + Keys.ROLE);
      } else if (minPods != null && RoleMinimums.total(minimums) > minPods) {
        reject(Keys.ROLE_MIN_PODS, text, "no more than the gang's " + minPods + " pods");
      } else {
        return minimums;
      }
      return Map.of();
    }

    private @Nullable String within() {
      String text = text(Keys.WITHIN);
      if (text != null && !LEVEL.matcher(text).matches()) {
        reject(Keys.WITHIN, text, A_LEVEL);
        return null;
      }
      return text;
    }

    private @Nullable Cardinality cardinality() {
      String text = text(Keys.CARDINALITY);
      if (text == null) {
        return null;
      }
      try {
        return Cardinality.parse(text);
      } catch (IllegalArgumentException wrong) {
        reject(Keys.CARDINALITY, text, "a rule such as \"rack <= 2\": " + wrong.getMessage());
        return null;
      }
    }

    private @Nullable ExpectedPods workers() {
      if (unread.containsKey(Keys.WORKERS) != unread.containsKey(Keys.WORKER_REQUESTS)) {
        problems.add(Keys.WORKERS + " and " + Keys.WORKER_REQUESTS + " must be set together");
      }
      Integer count = number(Keys.WORKERS, 0, MOST_PODS);
      String text = text(Keys.WORKER_REQUESTS);
      Resources requests = text == null ? null : ExpectedPods.read(text);
      if (text != null && requests == null) {
        reject(Keys.WORKER_REQUESTS, text, "requests such as cpu=2,memory=4Gi");
      }
      return count == null || requests == null ? null : new ExpectedPods(count, requests);
    }

    private @Nullable Boolean flag(String key) {
      String text = text(key);
      if (text != null && !text.matches("(?i)true|false")) {
        reject(key, text, "true or false");
        return null;
      }
      return text == null ? null : Boolean.valueOf(text);
    }

    private @Nullable Placement placement() {
      String text = text(Keys.PLACEMENT);
      Placement placement = text == null ? null : Placement.named(text).orElse(null);
      if (text != null && placement == null) {
        reject(
            Keys.PLACEMENT,
            text,
            "one of "
                + Arrays.stream(Placement.values())
                    .map(Placement::publicName)
                    .collect(Collectors.joining(", ")));
      }
      return placement;
    }

    private @Nullable Duration duration(String key) {
      String text = text(key);
      if (text == null) {
        return null;
      }
      Duration duration;
      try {
        duration = Durations.parse(key, text);
      } catch (IllegalArgumentException invalid) {
        duration = null;
      }
      if (duration == null || duration.isZero()) {
        reject(key, text, "a duration above zero, such as 90s, 1h30m or 7d");
        return null;
      }
      return duration;
    }

    private @Nullable List<String> fallbackPartitions() {
      String text = unread.get(Keys.FALLBACK_PARTITIONS);
      if (text == null) {
        return null;
      }
      List<String> names = names(Keys.FALLBACK_PARTITIONS);
      if (names.size() > PartitionSpec.MOST_FALLBACKS) {
        reject(
            Keys.FALLBACK_PARTITIONS, text, "at most " + PartitionSpec.MOST_FALLBACKS + " names");
        return null;
      }
      return names;
    }

    private List<String> names(String key) {
      String text = text(key);
      if (text == null) {
        return List.of();
      }
      if (!text.matches("[-\\w.,\\s]*")) {
        reject(key, text, "names separated by commas");
        return List.of();
      }
      // No name holds white space, so a list typed one to a line is not ambiguous.
      return Arrays.stream(text.split("[,\\s]+", -1))
          .filter(name -> !name.isEmpty())
          .distinct()
          .toList();
    }

    private void reject(String key, String text, String expected) {
      problems.add(complaint(key, text, expected));
    }
  }
}
