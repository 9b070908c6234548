package dev.berth.kube.translate;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Reads which pods of a JobSet exist at the same time. */
final class JobSets {
  private static final String EXCLUSIVE = "alpha.jobset.sigs.k8s.io/exclusive-topology";
  private static final String BY_SELECTOR = "alpha.jobset.sigs.k8s.io/node-selector";

  private JobSets() {}

  /** No gang if some pods are created only after others are placed, or if some are done. */
  static long size(JsonNode set) {
    boolean staged =
        isInOrder(set) || set.at("/metadata/annotations").has(EXCLUSIVE) || !done(set).isEmpty();
    long pods = 0;
    for (JsonNode job : set.at("/spec/replicatedJobs")) {
      staged |=
          !job.path("dependsOn").isEmpty()
              || job.at("/template/metadata/annotations").has(EXCLUSIVE);
      pods += podsOf(job);
    }
    return staged ? 0 : pods;
  }

  /**
   * For each replicated job, the pods of all that are created with it; 0 if those cannot start
   * together. Empty if the whole set is created at once.
   */
  static Map<String, Integer> stages(JsonNode set) {
    Set<String> done = done(set);
    Map<String, String> stageByJob = new HashMap<>();
    Map<String, Long> podsByStage = new HashMap<>();
    Set<String> neverWhole = new HashSet<>();
    boolean anyLed = false;
    for (JsonNode job : set.at("/spec/replicatedJobs")) {
      String name = job.path("name").asText();
      JsonNode after = job.path("dependsOn");
      String stage = isInOrder(set) ? name : after.isEmpty() ? "" : after.toString();
      stageByJob.put(name, stage);
      podsByStage.merge(stage, podsOf(job), Long::sum);
      boolean led = placesLeadersFirst(set) || placesLeadersFirst(job.path("template"));
      anyLed |= led;
      if (led || done.contains(name)) {
        neverWhole.add(stage);
      }
    }
    if (podsByStage.size() < 2 && !anyLed) {
      return Map.of();
    }
    podsByStage.keySet().removeAll(neverWhole);
    Map<String, Integer> sizes = new HashMap<>();
    stageByJob.forEach(
        (name, stage) -> sizes.put(name, GroupKind.asCount(podsByStage.getOrDefault(stage, 0L))));
    return Map.copyOf(sizes);
  }

  private static boolean isInOrder(JsonNode set) {
    return set.at("/spec/startupPolicy/startupPolicyOrder").asText().equals("InOrder");
  }

  /** JobSet's webhook then refuses a Job's other pods until its first is bound. */
  private static boolean placesLeadersFirst(JsonNode object) {
    JsonNode annotations = object.at("/metadata/annotations");
    return annotations.has(EXCLUSIVE) && !annotations.has(BY_SELECTOR);
  }

  /** The replicated jobs of which a Job has succeeded. */
  private static Set<String> done(JsonNode set) {
    Set<String> names = new HashSet<>();
    for (JsonNode status : set.at("/status/replicatedJobsStatus")) {
      if (status.path("succeeded").asInt() > 0) {
        names.add(status.path("name").asText());
      }
    }
    return names;
  }

  /** Empty for any other kind of object. */
  static Map<String, Integer> podsPerJob(JsonNode set) {
    Map<String, Integer> pods = new HashMap<>();
    set.at("/spec/replicatedJobs")
        .forEach(job -> pods.put(job.path("name").asText(), podsOfEach(job)));
    return Map.copyOf(pods);
  }

  private static long podsOf(JsonNode job) {
    return (long) job.path("replicas").asInt(1) * podsOfEach(job);
  }

  private static int podsOfEach(JsonNode job) {
    int parallelism = job.at("/template/spec/parallelism").asInt(1);
    return Math.min(parallelism, job.at("/template/spec/completions").asInt(parallelism));
  }
}
