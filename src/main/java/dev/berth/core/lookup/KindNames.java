package dev.berth.core.lookup;

import dev.berth.core.model.keys.Framework;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.keys.Spelling;
import dev.berth.core.model.workload.WorkloadKey;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The words by which kubectl knows the kinds that own or group pods. */
public final class KindNames {
  static final String POD = "Pod";

  /** Stands for every kind, and for a workload that only a label names. */
  static final String WORKLOAD = "Workload";

  /** A kind that pods do not name: it creates another, and adds a suffix to its own name. */
  private record Maker(String made, Pattern suffix) {}

  private static final Pattern RAY_SUFFIX = Pattern.compile("-(raycluster-)?[a-z0-9]{5}");
  private static final Map<String, Maker> MAKERS =
      Map.of(
          "CronJob", new Maker("Job", Pattern.compile("-[0-9]{8,}")),
          "TrainJob", new Maker("JobSet", Pattern.compile("")),
          "RayJob", new Maker(Frameworks.RAY, RAY_SUFFIX),
          "RayService", new Maker(Frameworks.RAY, RAY_SUFFIX));

  /** Each with the other words for it, beyond its own name and that name's plural. */
  private static final Map<String, List<String>> OTHER_WORDS =
      Map.ofEntries(
          Map.entry(POD, List.of("po")),
          Map.entry(WORKLOAD, List.of("wl")),
          Map.entry("Job", List.of("vcjob", "vj")),
          Map.entry("CronJob", List.of("cj")),
          Map.entry("Deployment", List.of("deploy")),
          Map.entry("ReplicaSet", List.of("rs")),
          Map.entry("StatefulSet", List.of("sts")),
          Map.entry("DaemonSet", List.of("ds")),
          Map.entry("ReplicationController", List.of("rc")),
          Map.entry("LeaderWorkerSet", List.of("lws")),
          Map.entry("PodGroup", List.of("pg", "pgs")),
          Map.entry("SparkApplication", List.of("sparkapp")),
          Map.entry("Flink", List.of("flinkdep", "flinkdeployment", "flinkdeployments")));

  /** Every kind that Berth knows by name. Those of PodGroups end in their API group. */
  static final List<String> KINDS =
      Stream.of(
              OTHER_WORDS.keySet().stream(),
              MAKERS.keySet().stream(),
              Frameworks.OPERATORS.stream().map(Framework::kind),
              Frameworks.SCHEDULERS.stream().map(Framework::kind))
          .flatMap(kinds -> kinds)
          .distinct()
          .sorted()
          .toList();

  private static final Map<String, String> BY_WORD = byWord();

  private KindNames() {}

  private static Map<String, String> byWord() {
    Map<String, String> kinds = new HashMap<>();
    for (String row : KINDS) {
      String kind = withoutGroup(row);
      String word = kind.toLowerCase(Locale.ROOT);
      kinds.put(word, kind);
      kinds.put(plural(word), kind);
      OTHER_WORDS.getOrDefault(kind, List.of()).forEach(other -> kinds.put(other, kind));
    }
    return Map.copyOf(kinds);
  }

  /** The kind for a word such as {@code deploy} or {@code jobs.batch}; else the word, bare. */
  static String kindFor(String word) {
    String bare = withoutGroup(word);
    return BY_WORD.getOrDefault(bare.toLowerCase(Locale.ROOT), bare);
  }

  static boolean isKnown(String word) {
    return BY_WORD.containsKey(withoutGroup(word).toLowerCase(Locale.ROOT));
  }

  static boolean isNearAKnownOne(String word) {
    return BY_WORD.keySet().stream().anyMatch(known -> Spelling.isNearMiss(word, known));
  }

  /** Whether the word is the singular or plural of the kind, with or without an API group. */
  public static boolean isWordFor(String word, String kind) {
    String bare = withoutGroup(word);
    String singular = withoutGroup(kind).toLowerCase(Locale.ROOT);
    return bare.equalsIgnoreCase(singular) || bare.equalsIgnoreCase(plural(singular));
  }

  /** Whether the object is the one of that kind and name, or was created by it. */
  static boolean covers(String kind, String name, WorkloadKey object) {
    if (!object.name().startsWith(name)) {
      return false;
    }
    String suffix = object.name().substring(name.length());
    Maker maker = MAKERS.get(kind);
    if (maker != null && maker.made().equals(object.kind())) {
      return maker.suffix().matcher(suffix).matches();
    }
    return suffix.isEmpty() && (kind.equals(WORKLOAD) || isWordFor(kind, object.kind()));
  }

  static String shown(WorkloadKey object) {
    return object.kind().isEmpty() ? WORKLOAD : withoutGroup(object.kind());
  }

  private static String withoutGroup(String word) {
    int dot = word.indexOf('.');
    return dot < 0 ? word : word.substring(0, dot);
  }

  private static String plural(String word) {
    if (word.matches(".*[^aeiou]y")) {
      return word.substring(0, word.length() - 1) + "ies";
    }
    return word + (word.matches(".*(s|x|ch|sh)") ? "es" : "s");
  }
}
