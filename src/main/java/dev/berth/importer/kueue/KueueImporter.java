package dev.berth.importer.kueue;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.importer.Import;
import dev.berth.importer.InvalidImport;
import dev.berth.importer.Names;
import dev.berth.importer.objects.Evictions;
import dev.berth.importer.objects.Field;
import dev.berth.importer.objects.SourceObjects;
import dev.berth.kube.manifest.Manifest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Imports Kueue's objects: a leaf for each ClusterQueue, under a parent for each Cohort. */
public final class KueueImporter {
  static final String NO_WEIGHTS =
      "Borrowing has no weight of its own. The orders Utilization and History go by the guarantees";
  private static final String NO_HISTORY =
      "The policy's order History is the nearest match. It has sibling Queues take turns at"
          + " borrowing, and not the LocalQueues of one ClusterQueue";

  private static final String GROUP = "kueue.x-k8s.io";
  private static final String ROOT = "";
  private static final int DEEPEST = 100;

  /** A ClusterQueue or a Cohort. A cohort that is only referred to has no object. */
  private record Member(String name, @Nullable Field object, boolean isCohort, Quotas quotas) {}

  private final Import result = new Import();
  private final ObjectNode policy = JsonNodeFactory.instance.objectNode();
  private final Names names = new Names();
  private final Map<String, List<Member>> membersOfCohort = new TreeMap<>();
  private final Map<String, Field> cohortsLeft = new TreeMap<>();
  private final Map<String, String> leafNames = new HashMap<>();
  private final Map<String, LocalQueues.Target> targets = new TreeMap<>();
  private final Set<String> devices = new TreeSet<>();
  private final SourceObjects objects;
  private final Flavors flavors;

  private KueueImporter(List<Manifest> manifests) {
    objects = new SourceObjects(manifests, result);
    flavors = new Flavors(objects.take(GROUP, "ResourceFlavor"), result);
  }

  public static Import read(List<Manifest> manifests) {
    return new KueueImporter(manifests).convert();
  }

  private Import convert() {
    List<Field> clusterQueues = objects.take(GROUP, "ClusterQueue");
    if (clusterQueues.isEmpty()) {
      throw objects.nothingToImport("ClusterQueue of " + GROUP);
    }
    for (Field queue : clusterQueues) {
      leafNames.put(queue.objectName(), names.claim(queue.objectName()));
      join(cohortOf(queue), queue, false);
    }
    for (Field cohort : objects.take(GROUP, "Cohort")) {
      cohortsLeft.put(cohort.objectName(), cohort);
      join(either(cohort, "parentName", "parent"), cohort, true);
    }
    for (String name : List.copyOf(membersOfCohort.keySet())) {
      if (!name.equals(ROOT) && !cohortsLeft.containsKey(name)) {
        membersOf(ROOT).add(new Member(name, null, true, new Quotas()));
      }
    }
    flavors.separate();
    membersOf(ROOT).forEach(member -> write(member, ROOT, 0));
    if (!cohortsLeft.isEmpty()) {
      throw cohortsLeft.values().iterator().next().invalid("its parents form a cycle");
    }
    writeEvictions(clusterQueues);
    Topologies.write(objects.take(GROUP, "Topology"), policy, result);
    new LocalQueues(targets, names.claim("held"), policy, result)
        .write(objects.take(GROUP, "LocalQueue"));
    result.addPolicy(policy);
    result.note(
        "Pods that name no LocalQueue that they may use go to the queue default, which has no"
            + " maximum");
    objects.reportUnused();
    return result;
  }

  private static String cohortOf(Field clusterQueue) {
    return either(clusterQueue, "cohortName", "cohort");
  }

  /** A field that has another name in an older version. */
  private static String either(Field object, String name, String older) {
    return object.at("spec", name).text(object.at("spec", older).text(ROOT));
  }

  private List<Member> membersOf(String cohort) {
    return membersOfCohort.computeIfAbsent(cohort, unused -> new ArrayList<>());
  }

  private void join(String cohort, Field object, boolean isCohort) {
    Quotas quotas = Quotas.read(object.at("spec", "resourceGroups"), flavors, result);
    quotas.resources().stream().filter(Resources::isExtended).forEach(devices::add);
    object.at("spec", "fairSharing", "weight").leaveOut(result, NO_WEIGHTS, "1");
    object
        .at("spec", "admissionScope", "admissionMode")
        .leaveOut(result, NO_HISTORY, "NoAdmissionFairSharing");
    membersOf(cohort).add(new Member(object.objectName(), object, isCohort, quotas));
  }

  /** Returns its quotas, with those of all under it. */
  private Quotas write(Member member, String parent, int depth) {
    if (depth > DEEPEST) {
      throw new InvalidImport(
          "the cohorts above %s are over %d deep".formatted(member.name(), DEEPEST));
    }
    String kind = member.isCohort() ? "Cohort" : "ClusterQueue";
    String name =
        member.isCohort()
            ? names.claim(member.name())
            : requireNonNull(leafNames.get(member.name()));
    if (!name.equals(member.name())) {
      result.note("The %s %s is the Queue %s".formatted(kind, member.name(), name));
    }
    ObjectNode spec = result.addQueue(name, kind + "/" + member.name());
    boolean inCohort = !parent.equals(ROOT);
    if (inCohort) {
      spec.put("parent", parent);
    }
    if (!member.isCohort()) {
      writeLeaf(requireNonNull(member.object()), member.quotas(), spec, inCohort);
      targets.put(
          member.name(),
          new LocalQueues.Target(
              name, spec, requireNonNull(member.object()).at("spec", "namespaceSelector")));
      return member.quotas();
    }
    cohortsLeft.remove(member.name());
    List<Quotas> below = new ArrayList<>();
    membersOf(member.name()).forEach(child -> below.add(write(child, name, depth + 1)));
    Quotas sum = member.quotas().withMembers(below);
    sum.write(spec, inCohort);
    return sum;
  }

  private void writeLeaf(Field queue, Quotas quotas, ObjectNode spec, boolean inCohort) {
    if (quotas.extendTo(quotas.partitions())) {
      result.note(
          queue.title()
              + " has resource groups on different nodes. The limits of one apply in each of the"
              + " others' partitions separately");
    }
    List<String> order = quotas.partitions();
    if (flavors.hasPartitions()) {
      // Even if empty, or it would inherit those of its cohort.
      ArrayNode listed = spec.putArray("partitions");
      order.stream()
          .filter(name -> !name.equals(PartitionSpec.DEFAULT))
          .forEach(name -> listed.addObject().put("name", name));
    }
    quotas.write(spec, inCohort);
    quotas.forbidTheRest(spec, devices);
    for (int i = 0; i < order.size(); i++) {
      if (i > PartitionSpec.MOST_FALLBACKS) {
        result.leaveOut(
            queue.title() + ": falling back to " + order.get(i),
            "A Queue has at most %d fallbacks. Pods reach the others by their selectors"
                .formatted(PartitionSpec.MOST_FALLBACKS));
      } else if (i > 0) {
        spec.withArrayProperty("fallbackPartitions").add(order.get(i));
      } else if (!order.get(i).equals(PartitionSpec.DEFAULT)) {
        spec.put("defaultPartition", order.get(i));
      }
    }
    if (isStopped(queue, result)) {
      spec.put("state", "Stopped");
    }
    leaveOutOptions(queue.at("spec"));
  }

  private void leaveOutOptions(Field spec) {
    spec.at("namespaceSelector").use();
    spec.at("queueingStrategy")
        .leaveOut(
            result,
            "Smaller work may overtake, until Berth holds nodes for what waits",
            "BestEffortFIFO");
    String fixedOrder =
        "Berth takes the first partition with room, and evicts there if the queue is within its"
            + " guarantee";
    spec.at("flavorFungibility", "whenCanBorrow")
        .leaveOut(result, fixedOrder, "Borrow", "MayStopSearch");
    spec.at("flavorFungibility", "whenCanPreempt").leaveOut(result, fixedOrder, "TryNextFlavor");
    spec.at("preemption", "borrowWithinCohort", "policy")
        .leaveOut(result, "Pod priority counts only inside a queue", "Never");
    for (String checks : List.of("admissionChecks", "admissionChecksStrategy")) {
      spec.at(checks).leaveOut(result, "Berth has no admission checks, so pods start without them");
    }
  }

  static boolean isStopped(Field queue, Import result) {
    Field field = queue.at("spec", "stopPolicy");
    String stopPolicy = field.oneOf("None", "Hold", "HoldAndDrain");
    field.leaveOut(result, "A stopped queue lets its running pods finish", "None", "Hold");
    return !stopPolicy.equals("None");
  }

  private void writeEvictions(List<Field> clusterQueues) {
    boolean some = false;
    boolean all = true;
    for (Field queue : clusterQueues) {
      Field preemption = queue.at("spec", "preemption");
      String reclaim = preemption.at("reclaimWithinCohort").oneOf("Never", "LowerPriority", "Any");
      Field within = preemption.at("withinClusterQueue");
      boolean preempts =
          !within.oneOf("Never", "LowerPriority", "LowerOrNewerEqualPriority").equals("Never");
      within.leaveOut(
          result, "Inside a queue, Berth evicts for a higher priority", "Never", "LowerPriority");
      some |= preempts || !reclaim.equals("Never");
      all &= preempts && (reclaim.equals("Any") || cohortOf(queue).equals(ROOT));
    }
    Evictions.write(some, all, policy, result);
  }
}
