package dev.berth.kube.proposal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.whatif.Submission;
import dev.berth.kube.manifest.Decoder;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.translate.Controllers;
import dev.berth.kube.translate.PodTranslator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimVolumeSource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes the pods of each workload in a proposal, as its controller would. */
final class Submissions {
  private static final int MOST_PODS = 10_000;

  /** Each pod is read on its own, so many pods of a huge template would take for ever. */
  private static final long MOST_FIELDS = 2_000_000;

  private static final String TEMPLATE = "/spec/template";
  private static final String HASH = "whatif";

  private final PodTranslator translator;
  private final PodDefaults defaults;
  private final List<String> notes;
  private final List<ClaimInfo> claims;
  private int pods;
  private long fields;

  /** It adds to the notes, and to the claims that would be created. */
  Submissions(
      PodTranslator translator, PodDefaults defaults, List<String> notes, List<ClaimInfo> claims) {
    this.translator = translator;
    this.defaults = defaults;
    this.notes = notes;
    this.claims = claims;
  }

  Submission pod(Manifest manifest, Submission.Id id) {
    Pod pod = decode(manifest, id, Pod.class);
    admit(manifest, "", 1, pod.getSpec());
    return new Submission(id, List.of(translate(pod, id, id.name())), false, Submission.ENDLESS);
  }

  Submission deployment(Manifest manifest, Submission.Id id) {
    Deployment deployment = decode(manifest, id, Deployment.class);
    PodTemplateSpec template = deployment.getSpec().getTemplate();
    int count = Controllers.deployment(deployment).expectedPods();
    admit(manifest, TEMPLATE, count, template.getSpec());
    String replicaSet = id.name() + "-" + HASH;
    IntFunction<PodInfo> pod =
        index ->
            translate(
                from(template, Map.of("pod-template-hash", HASH), "ReplicaSet", replicaSet),
                id,
                "%s-%05d".formatted(id.name(), index));
    return new Submission(
        id, make(count, pod), false, Submission.ENDLESS, Controllers.termsOf(deployment));
  }

  Submission job(Manifest manifest, Submission.Id id) {
    Job job = decode(manifest, id, Job.class);
    PodTemplateSpec template = job.getSpec().getTemplate();
    boolean suspended = Boolean.TRUE.equals(job.getSpec().getSuspend());
    if (suspended) {
      notes.add(manifest.remark("/spec/suspend", "it is suspended, and so has no pods"));
    }
    int count = suspended ? 0 : Controllers.job(job).expectedPods();
    admit(manifest, TEMPLATE, count, template.getSpec());
    IntFunction<PodInfo> pod =
        index -> {
          Map<String, String> labels = new HashMap<>();
          labels.put("job-name", id.name());
          labels.put("batch.kubernetes.io/job-name", id.name());
          if ("Indexed".equals(job.getSpec().getCompletionMode())) {
            labels.put("batch.kubernetes.io/job-completion-index", Integer.toString(index));
          }
          return translate(
              from(template, labels, id.kind(), id.name()),
              id,
              "%s-%05d".formatted(id.name(), index));
        };
    int completions = requireNonNullElse(job.getSpec().getCompletions(), Submission.ENDLESS);
    return new Submission(id, make(count, pod), false, completions, Controllers.termsOf(job));
  }

  Submission statefulSet(Manifest manifest, Submission.Id id) {
    StatefulSet set = decode(manifest, id, StatefulSet.class);
    PodTemplateSpec template = set.getSpec().getTemplate();
    int count = Controllers.statefulSet(set).expectedPods();
    admit(manifest, TEMPLATE, count, template.getSpec());
    long first = manifest.object().at("/spec/ordinals/start").asLong(0);
    List<Volume> volumes = requireNonNullElse(template.getSpec().getVolumes(), List.of());
    IntFunction<PodInfo> pod =
        index -> {
          String name = id.name() + "-" + (first + index);
          Map<String, String> labels =
              Map.of(
                  "statefulset.kubernetes.io/pod-name",
                  name,
                  "apps.kubernetes.io/pod-index",
                  Long.toString(first + index));
          template.getSpec().setVolumes(withClaims(volumes, set, name));
          return translate(from(template, labels, id.kind(), id.name()), id, name);
        };
    boolean ordered = !"Parallel".equals(set.getSpec().getPodManagementPolicy());
    return new Submission(
        id, make(count, pod), ordered, Submission.ENDLESS, Controllers.termsOf(set));
  }

  private List<Volume> withClaims(List<Volume> volumes, StatefulSet set, String pod) {
    List<Volume> all = new ArrayList<>(volumes);
    for (PersistentVolumeClaim template :
        requireNonNullElse(
            set.getSpec().getVolumeClaimTemplates(), List.<PersistentVolumeClaim>of())) {
      String name = template.getMetadata() == null ? null : template.getMetadata().getName();
      Volume volume = new Volume();
      volume.setName(name);
      volume.setPersistentVolumeClaim(
          new PersistentVolumeClaimVolumeSource(name + "-" + pod, false));
      all.removeIf(other -> name != null && name.equals(other.getName()));
      all.add(volume);
      claims.add(ClaimInfo.assumed(set.getMetadata().getNamespace(), name + "-" + pod));
    }
    return all;
  }

  private <T extends HasMetadata> T decode(Manifest manifest, Submission.Id id, Class<T> type) {
    T object = Decoder.decode(manifest, "", type);
    String spec = type == Pod.class ? "/spec" : TEMPLATE + "/spec";
    if (!manifest.object().at(spec).isObject()) {
      throw manifest.invalid(spec, Manifest.fieldName(spec) + " is missing");
    }
    for (String field : List.of("/spec/replicas", "/spec/parallelism", "/spec/completions")) {
      if (manifest.object().at(field).asLong(0) < 0) {
        throw manifest.invalid(field, Manifest.fieldName(field) + " must not be negative");
      }
    }
    if (type != Pod.class) {
      noteMisplaced(manifest, "/metadata/annotations");
      noteMisplaced(manifest, "/metadata/labels");
    }
    object.getMetadata().setName(id.name());
    object.getMetadata().setNamespace(id.namespace());
    return object;
  }

  private void noteMisplaced(Manifest manifest, String pointer) {
    manifest.object().at(pointer).properties().stream()
        .map(field -> Manifest.child(pointer, field.getKey()))
        .filter(field -> field.startsWith(Manifest.child(pointer, Keys.PREFIX)))
        .filter(field -> manifest.object().at(TEMPLATE + field).isMissingNode())
        .forEach(
            field ->
                notes.add(
                    manifest.remark(
                        field, Manifest.fieldName(field) + " counts only under spec.template")));
  }

  private void admit(Manifest manifest, String template, int count, PodSpec spec) {
    if (count > MOST_PODS - pods) {
      throw manifest.invalid("/spec", "what-if takes at most %d pods".formatted(MOST_PODS));
    }
    pods += count;
    fields += (long) count * fieldsOf(manifest.object());
    if (fields > MOST_FIELDS) {
      throw manifest.invalid(
          "/spec", "what-if takes at most %d fields in all pods together".formatted(MOST_FIELDS));
    }
    DeviceManifests.checkClaimsOfPod(manifest, template + "/spec");
    defaults.apply(spec, manifest, template + "/spec");
    if (spec.getNodeName() != null && !spec.getNodeName().isEmpty()) {
      notes.add(
          manifest.remark(
              template + "/spec/nodeName",
              "no scheduler places it, so whether that node exists or has room is not checked"));
    }
    if (spec.getRuntimeClassName() != null) {
      notes.add(
          manifest.remark(
              template + "/spec/runtimeClassName",
              "what its RuntimeClass adds to a pod is not counted"));
    }
  }

  private static long fieldsOf(JsonNode node) {
    return 1 + node.valueStream().mapToLong(Submissions::fieldsOf).sum();
  }

  private static List<PodInfo> make(int count, IntFunction<PodInfo> pod) {
    return IntStream.range(0, count).mapToObj(pod).toList();
  }

  private static Pod from(
      PodTemplateSpec template, Map<String, String> labels, String ownerKind, String owner) {
    ObjectMeta own = template.getMetadata();
    Map<String, String> all = new HashMap<>();
    ObjectMeta metadata = new ObjectMeta();
    if (own != null) {
      all.putAll(requireNonNullElse(own.getLabels(), Map.of()));
      metadata.setAnnotations(own.getAnnotations());
    }
    all.putAll(labels);
    metadata.setLabels(all);
    metadata.setOwnerReferences(
        List.of(new OwnerReference(null, true, true, ownerKind, owner, HASH)));
    Pod pod = new Pod();
    pod.setMetadata(metadata);
    pod.setSpec(template.getSpec());
    return pod;
  }

  private PodInfo translate(Pod pod, Submission.Id id, String name) {
    pod.getMetadata().setName(name);
    pod.getMetadata().setNamespace(id.namespace());
    pod.getMetadata().setUid(String.join("/", HASH, id.kind(), id.namespace(), name));
    requireNonNullElse(pod.getSpec().getVolumes(), List.<Volume>of()).stream()
        .filter(volume -> volume.getEphemeral() != null)
        .forEach(
            volume -> claims.add(ClaimInfo.assumed(id.namespace(), name + "-" + volume.getName())));
    return translator.translate(pod);
  }
}
