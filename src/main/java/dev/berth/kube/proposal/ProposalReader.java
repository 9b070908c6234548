package dev.berth.kube.proposal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.whatif.Proposal;
import dev.berth.core.whatif.Submission;
import dev.berth.kube.manifest.Decoder;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.UnknownFields;
import dev.berth.kube.resources.PartitionResource;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.resources.ReservationResource;
import dev.berth.kube.specs.PartitionSpecs;
import dev.berth.kube.specs.ReservationSpecs;
import dev.berth.kube.specs.Specs;
import dev.berth.kube.translate.Namespaces;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads the manifests of one question. Any that is wrong gives an {@link InvalidManifest}. */
public final class ProposalReader {
  private static final int MOST_OBJECTS = 1_000;
  private static final Pattern NAME =
      Pattern.compile("(?!.*(\\.[-.]|-\\.))[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?");
  private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  /** A proposal, with remarks on what it leaves out, each led by a file and a line. */
  public record Reading(Proposal proposal, List<String> notes, List<Manifest> manifests) {}

  private record Entry(Kind kind, Submission.Id id, Manifest manifest) {}

  private final List<String> notes = new ArrayList<>();
  private final List<ClaimInfo> claims = new ArrayList<>();
  private final List<Entry> entries = new ArrayList<>();
  private final Map<Submission.Id, Manifest> seen = new HashMap<>();

  private ProposalReader() {}

  /**
   * Reads them all.
   *
   * @param namespace for objects that name none
   * @param checkNamespace is given each namespace that is used, and may throw
   */
  public static Reading read(
      List<Manifest> manifests,
      String namespace,
      Admission admission,
      Consumer<String> checkNamespace) {
    ProposalReader reader = new ProposalReader();
    ServedSchemas schemas = new ServedSchemas(admission.openApi());
    for (int i = 0; i < manifests.size(); i++) {
      Manifest manifest = Essentials.inItsFile(manifests.get(i));
      if (i == MOST_OBJECTS) {
        throw manifest.invalid("", "what-if takes at most %d objects".formatted(MOST_OBJECTS));
      }
      reader.checkFields(manifest, schemas);
      reader.identify(Essentials.cutDown(manifest), namespace);
    }
    reader.entries.stream()
        .filter(entry -> entry.kind().isNamespaced() || entry.kind() == Kind.NAMESPACE)
        .map(entry -> entry.kind() == Kind.NAMESPACE ? entry.id().name() : entry.id().namespace())
        .distinct()
        .forEach(checkNamespace);
    return new Reading(reader.proposal(admission), reader.notes, manifests);
  }

  /** The cluster may be newer than Berth. Berth's own kinds are whatever this release knows. */
  private void checkFields(Manifest manifest, ServedSchemas schemas) {
    for (UnknownFields.Field field : Kind.unknownFieldsOf(manifest)) {
      if (Kind.of(manifest).orElseThrow().isBerths() || !schemas.have(manifest, field.pointer())) {
        throw field.refusalIn(manifest);
      }
      notes.add(
          manifest.remark(
              field.pointer(),
              Manifest.fieldName(field.pointer())
                  + " is ignored, since it is newer than this release of Berth"));
    }
  }

  private void identify(Manifest manifest, String defaultNamespace) {
    Optional<Kind> known = Kind.of(manifest);
    if (known.isEmpty()) {
      String cause =
          Kind.namesake(manifest)
              .map(kind -> "its apiVersion is not " + kind.apiVersion())
              .orElseGet(() -> "what-if does not model this kind" + Kind.hintFor(manifest));
      notes.add(manifest.remark("", "left out, since " + cause));
      return;
    }
    Kind kind = known.get();
    String name = manifest.name();
    if (name.isEmpty()) {
      throw manifest.invalid("/metadata", "metadata.name is missing");
    }
    if (manifest.object().at("/metadata/name").asText("").isEmpty()) {
      name += "new" + entries.size();
    }
    if (!NAME.matcher(name).matches()) {
      throw manifest.invalid(
          "/metadata/name", "a name has up to 253 lower-case letters, digits, dots and dashes");
    }
    String own = manifest.object().at("/metadata/namespace").asText("");
    String namespace = !kind.isNamespaced() ? "" : own.isEmpty() ? defaultNamespace : own;
    if (kind.isNamespaced() && !NAMESPACE.matcher(namespace).matches()) {
      throw manifest.invalid(
          "/metadata/namespace", "\"%s\" cannot be the name of a namespace".formatted(namespace));
    }
    Submission.Id id = new Submission.Id(manifest.kind(), namespace, name);
    Manifest first = seen.put(id, manifest);
    if (first != null) {
      throw manifest.invalid(
          "", "it is given twice, first at %s:%d".formatted(first.file(), first.lineOf("")));
    }
    entries.add(new Entry(kind, id, manifest));
  }

  private Proposal proposal(Admission admission) {
    List<PriorityClass> classes = new ArrayList<>();
    if (entries.stream().anyMatch(entry -> entry.kind().isWorkload())) {
      classes.addAll(admission.priorityClasses().get());
    }
    entries.stream()
        .filter(entry -> entry.kind() == Kind.PRIORITY_CLASS)
        .forEach(entry -> classes.add(strictly(entry, "", PriorityClass.class, it -> it)));
    Submissions controllers =
        new Submissions(admission.pods(), new PodDefaults(classes), notes, claims);
    List<Submission> submissions = new ArrayList<>();
    List<QueueSpec> queues = new ArrayList<>();
    List<PartitionSpec> partitions = new ArrayList<>();
    List<ReservationSpec> reservations = new ArrayList<>();
    List<Policy> policies = new ArrayList<>();
    Map<String, Map<String, String>> namespaces = new LinkedHashMap<>();
    DeviceManifests deviceManifests = new DeviceManifests();
    List<DeviceFact> devices = new ArrayList<>();
    for (Entry entry : entries) {
      Manifest manifest = entry.manifest();
      Submission.Id id = entry.id();
      refuseEmptyItems(manifest, "", manifest.object());
      try {
        switch (entry.kind()) {
          case POD -> submissions.add(controllers.pod(manifest, id));
          case JOB -> submissions.add(controllers.job(manifest, id));
          case DEPLOYMENT -> submissions.add(controllers.deployment(manifest, id));
          case STATEFUL_SET -> submissions.add(controllers.statefulSet(manifest, id));
          case CLAIM -> claims.add(ClaimInfo.assumed(id.namespace(), id.name()));
          case DEVICE_CLAIM -> devices.add(deviceManifests.claim(manifest, id));
          case CLAIM_TEMPLATE -> devices.add(deviceManifests.template(manifest, id));
          case DEVICE_CLASS -> devices.add(deviceManifests.deviceClass(manifest, id));
          case QUEUE -> queues.add(queue(entry));
          case PARTITION -> partitions.add(partition(entry));
          case RESERVATION -> reservations.add(reservation(entry));
          case POLICY -> policy(entry).ifPresent(policies::add);
          case NAMESPACE -> namespaces.put(id.name(), labelsOfNamespace(entry));
          case PRIORITY_CLASS -> {}
        }
        if (entry.kind().isBerths()) {
          CrdSchema.check(entry.kind().plural(), manifest);
        }
      } catch (InvalidManifest invalid) {
        throw invalid;
      } catch (RuntimeException unreadable) {
        // The translation is written for objects that the API server has validated.
        throw manifest.invalid(
            "/spec",
            "a required field is missing or invalid, which kubectl apply --dry-run=server will"
                + " name");
      }
    }
    return new Proposal(
        submissions,
        queues,
        partitions,
        reservations,
        policies.isEmpty() ? null : policies.get(0),
        claims,
        namespaces,
        devices);
  }

  private static void refuseEmptyItems(Manifest manifest, String pointer, JsonNode node) {
    node.properties()
        .forEach(
            it -> refuseEmptyItems(manifest, Manifest.child(pointer, it.getKey()), it.getValue()));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      String item = pointer + "/" + i;
      if (node.get(i).isNull()) {
        throw manifest.invalid(item, Manifest.fieldName(item) + " is empty");
      }
      refuseEmptyItems(manifest, item, node.get(i));
    }
  }

  /** With the label that the API server gives every namespace. */
  private static Map<String, String> labelsOfNamespace(Entry entry) {
    String name = entry.id().name();
    if (!NAMESPACE.matcher(name).matches()) {
      throw entry
          .manifest()
          .invalid("/metadata/name", "\"%s\" cannot be the name of a namespace".formatted(name));
    }
    Map<String, String> labels =
        new HashMap<>(strictly(entry, "", Namespace.class, Namespaces::translate).labels());
    labels.put("kubernetes.io/metadata.name", name);
    return labels;
  }

  private static QueueSpec queue(Entry entry) {
    return strictly(
        entry,
        "/spec",
        QueueResource.Spec.class,
        spec -> Specs.queue(entry.id().name(), Instant.EPOCH, spec));
  }

  private static PartitionSpec partition(Entry entry) {
    return strictly(
        entry,
        "/spec",
        PartitionResource.Spec.class,
        spec -> PartitionSpecs.partition(entry.id().name(), Instant.EPOCH, spec));
  }

  private static ReservationSpec reservation(Entry entry) {
    return strictly(
        entry,
        "/spec",
        ReservationResource.Spec.class,
        spec -> ReservationSpecs.reservation(entry.id().name(), Instant.EPOCH, spec, false));
  }

  private Optional<Policy> policy(Entry entry) {
    Policy policy = strictly(entry, "/spec", PolicyResource.Spec.class, Specs::policy);
    if (entry.id().name().equals(PolicyResource.NAME)) {
      return Optional.of(policy);
    }
    notes.add(entry.manifest().remark("", "left out, since only the one named default is read"));
    return Optional.empty();
  }

  private static <S, V> V strictly(
      Entry entry, String pointer, Class<S> type, Function<S, V> translation) {
    Manifest manifest = entry.manifest();
    S spec = Decoder.decode(manifest, pointer, type);
    try {
      return translation.apply(spec);
    } catch (IllegalArgumentException invalid) {
      String problem = String.valueOf(invalid.getMessage());
      throw manifest.invalid(pointer + fieldNamedBy(problem), problem);
    }
  }

  /** A spec's problem begins with its field, as in "eviction.notice is" or "max of cpu is". */
  private static String fieldNamedBy(String problem) {
    String[] words = problem.replaceFirst("^the ", "").split(" ", 4);
    String field = "/" + words[0].replaceAll("[.\\[]", "/").replace("]", "");
    return words.length > 2 && words[1].equals("of") ? Manifest.child(field, words[2]) : field;
  }
}
