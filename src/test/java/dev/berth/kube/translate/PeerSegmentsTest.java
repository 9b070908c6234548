package dev.berth.kube.translate;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.model.Terms;
import dev.berth.core.model.workload.Index;
import dev.berth.core.model.workload.Membership;
import dev.berth.core.model.workload.Recognition;
import dev.berth.core.model.workload.Segmenting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each expected text has, pod by pod, the number of its segment, or a dash for none. */
class PeerSegmentsTest {
  private static final String LWS = "leaderworkerset.sigs.k8s.io/";
  private static final String JOBSET = "jobset.sigs.k8s.io/";

  private Terms terms = Terms.NONE;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          kueue.x-k8s.io/podset-slice-size | kueue.x-k8s.io/podset-slice-required-topology      | batch.kubernetes.io/job-completion-index | 00112
          kueue.x-k8s.io/podset-slice-size | kueue.x-k8s.io/podset-slice-required-topology      | kueue.x-k8s.io/pod-group-pod-index       | 00112
          kueue.x-k8s.io/podset-slice-size | kueue.x-k8s.io/podset-slice-required-topology      | no-index                                 | -----
          kai.scheduler/segment-size       | kai.scheduler/segment-topology-required-placement  | training.kubeflow.org/replica-index      | 00112
          kai.scheduler/segment-size       | kai.scheduler/segment-topology-preferred-placement | training.kubeflow.org/replica-index      | -----
          berth.dev/segment-size           | berth.dev/segment-within                           | apps.kubernetes.io/pod-index             | 00112
          berth.dev/segment-size           | berth.dev/segment-within                           | volcano.sh/task-index                    | 00112
          """)
  void eachProjectsKeysAndIndexesAreRead(String size, String level, String index, String expected) {
    assertThat(
            segments(
                5, i -> with(Map.of(size, "2", level, "example.com/rack")).label(index, "" + i)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "4, 2, LeaderWorker, 0011",
    "5, 2, LeaderWorker, 00011",
    "5, 2, LeaderExcluded, -0011",
    "3, 1, LeaderWorker, 012"
  })
  void aLeaderIsInTheSubgroupThatItsSetGivesIt(
      int size, String subgroup, String policy, String expected) {
    Map<String, String> keys =
        Map.of(
            LWS + "size",
            "" + size,
            LWS + "subgroup-size",
            subgroup,
            LWS + "subgroup-policy-type",
            policy,
            LWS + "subgroup-exclusive-topology",
            "rack");

    assertThat(segments(size, i -> with(keys).label(LWS + "worker-index", "" + i)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({", 001122", "4, 000011"})
  void aJobSetsSlicesAreItsJobsUnlessTheyHaveASize(String size, String expected) {
    terms =
        FrameworksTest.kind("JobSet")
            .translate(
                FrameworksTest.object(
                    null,
                    "replicatedJobs: [{name: w, replicas: 3, template: {spec: {parallelism: 2}}}]"))
            .terms();
    Map<String, String> keys = new HashMap<>(Map.of(Segmenting.KUEUE_LEVEL, "rack"));
    keys.put(Segmenting.KUEUE_SIZE, size);

    assertThat(
            segments(
                6,
                i ->
                    with(keys)
                        .label(JOBSET + "jobset-name", "x")
                        .label(JOBSET + "replicatedjob-name", "w")
                        .label(JOBSET + "job-index", "" + i / 2)
                        .label(Index.OF_A_JOB, "" + i % 2)))
        .isEqualTo(expected);
  }

  /** KAI alone takes a LeaderWorkerSet's subgroups for its segments. */
  @ParameterizedTest
  @CsvSource({
    "kueue.x-k8s.io/podset-slice-size, kueue.x-k8s.io/podset-slice-required-topology, 00112233",
    "kai.scheduler/segment-size, kai.scheduler/segment-topology-required-placement, 00001111"
  })
  void aLevelGoesWithItsOwnProjectsSize(String size, String level, String expected) {
    Map<String, String> keys =
        Map.of(LWS + "size", "8", LWS + "subgroup-size", "4", size, "2", level, "rack");

    assertThat(segments(8, i -> with(keys).label(LWS + "worker-index", "" + i)))
        .isEqualTo(expected);
  }

  /** As for the workers of an MPIJob whose launcher has the index 0. */
  @Test
  void kueuesSlicesBeginAtItsOffset() {
    Map<String, String> keys =
        Map.of(
            Segmenting.KUEUE_SIZE,
            "2",
            Segmenting.KUEUE_LEVEL,
            "rack",
            "kueue.x-k8s.io/pod-index-offset",
            "1");

    assertThat(
            segments(4, i -> with(keys).label("training.kubeflow.org/replica-index", "" + (i + 1))))
        .isEqualTo("0011");
  }

  @Test
  void theInnermostOfKueuesLayersCounts() {
    String layers =
        "[{\"topology\": \"block\", \"size\": 4}, {\"topology\": \"rack\", \"size\": 2}]";

    assertThat(
            segments(
                4,
                i ->
                    with(Map.of(Segmenting.KUEUE_LEVEL + "-constraints", layers))
                        .label(Index.OF_A_JOB, "" + i)))
        .isEqualTo("0011");
  }

  @Test
  void aBarePodHasTheIndexInItsNameAndTwoJobsShareNoSegment() {
    Map<String, String> keys = Map.of(Segmenting.KUEUE_SIZE, "2", Segmenting.KUEUE_LEVEL, "rack");
    assertThat(segments(3, i -> named("worker-" + i, keys))).isEqualTo("001");

    assertThat(read(with(keys).label(Index.OF_A_JOB, "0").ownedBy("Job", "a")))
        .isNotEqualTo(read(with(keys).label(Index.OF_A_JOB, "0").ownedBy("Job", "b")));
  }

  @Test
  void aBadValueIsQuotedUnderItsOwnKey() {
    assertThat(
            read(with(Map.of(Segmenting.KUEUE_SIZE, "TBD", Segmenting.KUEUE_LEVEL, "rack")))
                .problems())
        .singleElement()
        .asString()
        .startsWith(Segmenting.KUEUE_SIZE + " is \"TBD\"");
  }

  @ParameterizedTest
  @CsvSource({"Job, , example.com/rack", "Job, zone, zone", "StatefulSet, , "})
  void kueuesRequiredTopologyBindsAPlainJob(String owner, String own, String expected) {
    PodFacts pod = with(Map.of(Membership.KUEUE_WITHIN, "example.com/rack")).ownedBy(owner, "a");
    if (own != null) {
      pod.annotation("berth.dev/within", own);
    }

    Membership read = new Recognition(pod.info(), List.of(), key -> terms).read(List.of());

    assertThat(read.optionsOf(pod.info()).within()).isEqualTo(expected);
  }

  private String segments(int pods, IntFunction<PodFacts> pod) {
    return IntStream.range(0, pods)
        .mapToObj(i -> read(pod.apply(i)).segment())
        .map(segment -> segment == null ? "-" : "" + segment.number())
        .collect(Collectors.joining());
  }

  private Segmenting read(PodFacts pod) {
    return new Recognition(pod.info(), List.of(), key -> terms).read(List.of()).segmenting();
  }

  private static PodFacts with(Map<String, String> annotations) {
    return named("p", annotations);
  }

  private static PodFacts named(String name, Map<String, String> annotations) {
    Map<String, String> kept = new HashMap<>(annotations);
    kept.keySet().removeIf(key -> !key.startsWith("berth.dev/"));
    FrameworkAnnotations.copy(annotations, kept);
    PodFacts pod = pod(name, cpus(1));
    kept.forEach(pod::annotation);
    return pod;
  }
}
