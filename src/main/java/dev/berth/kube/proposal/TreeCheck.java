package dev.berth.kube.proposal;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.HistoryRule;
import dev.berth.core.model.policy.Mappings;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.Outline;
import dev.berth.core.queue.spec.DeadMappings;
import dev.berth.core.queue.spec.NamedResource;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.queue.spec.TreeVerdict;
import dev.berth.core.reservations.Bookings;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.resources.Schemas;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The service's verdict on manifests of Berth's own resources.
 *
 * @param problems each led by a file and a line, as are the notes
 */
public record TreeCheck(
    Collection<QueueSpec> inForce,
    Map<Manifest, ReservationSpec> reservations,
    List<String> problems,
    List<String> notes) {
  /** As if they were applied, in this order, to a cluster that has no Queue. */
  public static TreeCheck ofWholeTree(List<Manifest> manifests) {
    List<String> problems = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    List<QueueSpec> queues = new ArrayList<>();
    Map<List<String>, Manifest> seen = new HashMap<>();
    Map<Manifest, Mappings> mappings = new LinkedHashMap<>();
    Map<Manifest, ReservationSpec> reservations = new LinkedHashMap<>();
    Admission admission = Admission.withoutCluster();
    for (Manifest manifest : manifests) {
      Kind kind = Kind.of(manifest).orElse(null);
      Manifest first =
          seen.putIfAbsent(
              List.of(manifest.apiVersion(), manifest.kind(), manifest.name()), manifest);
      if (kind == null || !kind.isBerths()) {
        boolean ours = manifest.apiVersion().startsWith(Schemas.GROUP);
        (ours ? problems : notes)
            .add(
                manifest.remark(
                    "",
                    (ours
                            ? "Berth has no such kind in " + manifest.apiVersion()
                            : "left out, since it is none of Berth's resources")
                        + (kind == null ? Kind.hintFor(manifest) : "")));
      } else if (first != null) {
        problems.add(
            manifest.remark(
                "", "it is given twice, first at %s:%d".formatted(first.file(), first.lineOf(""))));
      } else {
        try {
          var reading = ProposalReader.read(List.of(manifest), "default", admission, any -> {});
          queues.addAll(reading.proposal().queues());
          notes.addAll(reading.notes());
          reading
              .proposal()
              .reservations()
              .forEach(
                  it ->
                      reservations.put(
                          manifest, it.asNew(Instant.EPOCH.plusSeconds(reservations.size()))));
          Policy policy = reading.proposal().policy();
          if (policy != null) {
            mappings.put(manifest, policy.mappings());
            notes.addAll(notesOnHistory(policy, manifest));
          }
        } catch (InvalidManifest invalid) {
          problems.add(String.valueOf(invalid.getMessage()));
        }
      }
    }
    TreeCheck tree = onTopOf(List.of(), queues, manifests);
    problems.addAll(tree.problems());
    mappings.forEach(
        (manifest, declared) ->
            DeadMappings.among(declared, tree.inForce())
                .forEach(fault -> notes.add(manifest.remark("/spec/mappings", fault))));
    notes.addAll(undeclaredPartitions(queues, manifests));
    return new TreeCheck(tree.inForce(), reservations, problems, notes);
  }

  /**
   * With a problem for each resource that looks misspelt, unless the capacity or a class has it as
   * typed.
   */
  public TreeCheck withSpelling(List<Manifest> manifests, Set<String> inCapacity) {
    List<String> allProblems = new ArrayList<>(problems);
    Map<String, Manifest> sources = queuesAmong(manifests);
    Set<String> vouchedFor = new HashSet<>(inCapacity);
    for (Manifest manifest : manifests) {
      vouchedFor.addAll(manifest.object().at("/spec/devices").findValuesAsText("countsAs"));
      vouchedFor.addAll(manifest.object().path("spec").findValuesAsText("extendedResourceName"));
    }
    for (QueueSpec queue : inForce) {
      Manifest source = Objects.requireNonNull(sources.get(queue.name()));
      for (NamedResource named : NamedResource.in(queue)) {
        String field = Manifest.child("/spec/" + named.field(), named.resource());
        named
            .probablyMeant(vouchedFor)
            .map(
                meant ->
                    "%s, which is probably meant to be %s. If nodes do offer it, name it in --capacity"
                        .formatted(named.describe(), meant))
            .ifPresent(slip -> allProblems.add(source.remark(field, slip)));
      }
    }
    return new TreeCheck(inForce, reservations, allProblems, notes);
  }

  /** With the verdict on each Reservation whose guarantee these manifests settle. */
  public TreeCheck withBookings(Map<String, Long> capacity, Instant now) {
    List<String> allProblems = new ArrayList<>(problems);
    List<String> allNotes = new ArrayList<>(notes);
    Map<String, String> refusals =
        Bookings.refusals(inForce, List.copyOf(reservations.values()), capacity, now);
    reservations.forEach(
        (manifest, booking) -> {
          String doubt = doubtAbout(booking, capacity);
          String refusal = refusals.get(booking.name());
          if (doubt != null) {
            allNotes.add(manifest.remark("/spec", "not judged, since " + doubt));
          } else if (refusal != null) {
            allProblems.add(manifest.remark("/spec", refusal));
          }
        });
    return new TreeCheck(inForce, reservations, allProblems, allNotes);
  }

  private @Nullable String doubtAbout(ReservationSpec booking, Map<String, Long> capacity) {
    Outline.Row queue =
        (booking.isInDefaultPartition()
                ? Outline.of(inForce, capacity)
                : Outline.of(
                    inForce.stream().map(it -> it.in(booking.partition())).toList(), Map.of()))
            .stream().filter(row -> row.name().equals(booking.queue())).findFirst().orElse(null);
    if (queue == null) {
      return "these files declare no Queue " + booking.queue();
    }
    for (String resource : booking.resources().names()) {
      String guarantee = queue.guarantee().get(resource);
      if (guarantee == null ? !Resources.isExtended(resource) : guarantee.contains("%")) {
        return "its queue's guarantee of %s depends on the cluster".formatted(resource);
      }
    }
    return null;
  }

  /** As if {@code queues}, which were read from {@code manifests}, were applied to these. */
  public static TreeCheck onTopOf(
      List<QueueSpec> present, List<QueueSpec> queues, List<Manifest> manifests) {
    Map<String, Manifest> sources = queuesAmong(manifests);
    Map<String, QueueSpec> applied = new HashMap<>();
    present.forEach(queue -> applied.put(queue.name(), queue));
    Map<String, QueueSpec> wanted = new HashMap<>(applied);
    Instant next =
        present.stream().map(QueueSpec::createdAt).max(Instant::compareTo).orElse(Instant.EPOCH);
    for (QueueSpec queue : queues) {
      next = next.plusSeconds(1);
      QueueSpec former = applied.get(queue.name());
      wanted.put(queue.name(), queue.withCreatedAt(former == null ? next : former.createdAt()));
    }
    TreeVerdict verdict = TreeVerdict.of(wanted, applied, sources.keySet());
    List<String> problems =
        sources.values().stream()
            .map(
                manifest -> {
                  String problem = verdict.problems().get(manifest.name());
                  return problem == null ? null : manifest.remark("/spec", problem);
                })
            .filter(Objects::nonNull)
            .toList();
    return new TreeCheck(verdict.inForce().values(), Map.of(), problems, List.of());
  }

  private static List<String> notesOnHistory(Policy policy, Manifest manifest) {
    if (policy.order() != Policy.Order.HISTORY) {
      return policy.history().equals(HistoryRule.DEFAULT)
          ? List.of()
          : List.of(
              manifest.remark(
                  "/spec/history", "history has no effect unless the order is History"));
    }
    return policy.history().turn() == null
        ? List.of()
        : List.of(
            manifest.remark(
                "/spec/history/turn",
                "a borrower that runs for longer than history.turn, and saves no checkpoints, may"
                    + " never finish"));
  }

  /** No fault, since the cluster may have them, but more often a slip of the pen. */
  private static List<String> undeclaredPartitions(
      List<QueueSpec> queues, List<Manifest> manifests) {
    Set<String> declared =
        manifests.stream()
            .filter(it -> Kind.of(it).equals(Optional.of(Kind.PARTITION)))
            .map(Manifest::name)
            .collect(Collectors.toSet());
    Map<String, Manifest> sources = queuesAmong(manifests);
    return queues.stream()
        .filter(queue -> sources.containsKey(queue.name()))
        .flatMap(
            queue ->
                Outline.listedBy(queue)
                    .filter(name -> !declared.contains(name))
                    .map(
                        name ->
                            Objects.requireNonNull(sources.get(queue.name()))
                                .remark(
                                    "/spec/partitions",
                                    "these files declare no Partition " + name)))
        .toList();
  }

  private static Map<String, Manifest> queuesAmong(List<Manifest> manifests) {
    Map<String, Manifest> sources = new LinkedHashMap<>();
    manifests.stream()
        .filter(manifest -> Kind.of(manifest).equals(Optional.of(Kind.QUEUE)))
        .forEach(manifest -> sources.putIfAbsent(manifest.name(), Essentials.inItsFile(manifest)));
    return sources;
  }
}
