package dev.berth.importer.yarn;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.importer.Acl;
import dev.berth.importer.Identities;
import dev.berth.importer.Identities.Namespace;
import dev.berth.importer.Import;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Imports {@code capacity-scheduler.xml}, and what {@code yarn-site.xml} says of scheduling. */
public final class YarnImporter {
  private static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";
  private static final String MONITOR = "yarn.resourcemanager.scheduler.monitor.enable";
  private static final int DEFAULT_WAIT_MILLIS = 15_000;

  private final Import result = new Import();
  private final Identities identities;
  private final boolean hasSite;
  private final Settings settings;
  private final YarnQueue root;
  private final QueueNames names;
  private final YarnShares shares;
  private final YarnLabels labels;

  private YarnImporter(
      Path file, @Nullable Path site, Identities identities, Collection<String> askedFor) {
    List<Setting> all = new ArrayList<>(site == null ? List.of() : HadoopXml.read(site));
    all.addAll(HadoopXml.read(file));
    this.identities = identities;
    this.hasSite = site != null;
    this.settings = new Settings(all, result);
    this.root = YarnQueue.readTree(file.toString(), settings);
    this.names = new QueueNames(root);
    Set<String> resources = YarnResources.shared(askedFor, settings, result);
    this.shares = YarnShares.ofDefaultPartition(file.toString(), root, settings, resources, result);
    this.labels =
        new YarnLabels(
            root,
            settings,
            result,
            (label, access) ->
                YarnShares.ofLabel(file.toString(), root, label, access, resources, result));
  }

  /** {@code resources} are those that percentages and weights cover, beside cpu and memory. */
  public static Import read(
      Path file, @Nullable Path site, Identities identities, Collection<String> resources) {
    return new YarnImporter(file, site, identities, resources).convert();
  }

  private Import convert() {
    labels.writePartitions();
    for (YarnQueue queue : root.subtree()) {
      if (!queue.isRoot()) {
        writeQueue(queue);
      }
      writeUnassigned(queue);
      reportAcl(queue);
    }
    ObjectNode policy = JsonNodeFactory.instance.objectNode().put("order", "Utilization");
    writeEviction(policy.putObject("eviction"));
    new YarnMappings(settings, names, identities, result).writeTo(policy);
    result.addPolicy(policy);
    if (!settings.isOn("yarn.acl.enable") && hasSite && !root.acl.everyone()) {
      result.note("yarn.acl.enable is off, so YARN did not enforce its ACLs. Berth will");
    }
    Leftovers.report(settings, root, result);
    return result;
  }

  private void writeQueue(YarnQueue queue) {
    String name = names.of(queue);
    if (!name.equals(queue.name)) {
      result.note("%s is now called %s".formatted(queue.path, name));
    }
    ObjectNode spec = result.addQueue(name, queue.path);
    queue.importedParent().ifPresent(parent -> spec.put("parent", names.of(parent)));
    YarnShares.Amounts amounts = shares.of(queue);
    YarnShares.write(spec, "guarantee", amounts.guarantee);
    YarnShares.write(spec, "max", amounts.max);
    labels.writeTo(spec, queue);
    writeSubmitters(spec, queue);
    if (isStopped(queue) && queue.importedParent().filter(YarnImporter::isStopped).isEmpty()) {
      spec.put("state", "Stopped");
    }
    if (isEvictable(queue) != queue.importedParent().map(YarnImporter::isEvictable).orElse(true)) {
      spec.put("evictable", isEvictable(queue));
      result.note(
          "disable_preemption became evictable: false, so such a queue no longer borrows,"
              + " and starts nothing if it has no guarantee");
    }
    writeOrder(spec, queue);
    new YarnLimits(settings, identities, hasSite, result).writeTo(spec, queue, amounts);
    new YarnReservations(result).writeTo(spec, queue);
  }

  /** Without it, the siblings' weights would take up what YARN guaranteed to nobody. */
  private void writeUnassigned(YarnQueue parent) {
    Map<String, String> weights = shares.of(parent).unassigned;
    if (weights.isEmpty() && !labels.leavesUnassigned(parent)) {
      return;
    }
    String name = names.claim((parent.isRoot() ? "" : names.of(parent)) + "-unassigned");
    ObjectNode spec = result.addStoppedQueue(name);
    if (!parent.isRoot()) {
      spec.put("parent", names.of(parent));
    }
    YarnShares.write(spec, "guarantee", weights);
    labels.writeUnassigned(spec, parent);
    result.note(
        "The stopped queue %s stands for what the children of %s leave over. Others may borrow it"
            .formatted(name, parent.path));
  }

  /** Access is inherited here too, so a queue lists only those whom its parent does not admit. */
  private void writeSubmitters(ObjectNode spec, YarnQueue queue) {
    Acl above = queue.importedParent().map(parent -> parent.acl).orElse(Acl.NOBODY);
    if (queue.acl.everyone()) {
      if (!above.everyone()) {
        spec.putObject("submitters").putObject("namespaceSelector");
      }
      return;
    }
    for (Namespace namespace : identities.namespaces()) {
      if (!namespace.isAdmittedBy(queue.acl)) {
        if (!Collections.disjoint(namespace.users(), queue.acl.users())) {
          result.leaveOut(
              queue.key(YarnQueue.SUBMIT) + ": namespace " + namespace.name(),
              "Not all users of the namespace had this access");
        }
      } else if (!namespace.isAdmittedBy(above)) {
        spec.withObjectProperty("submitters").withArrayProperty("namespaces").add(namespace.name());
      }
    }
  }

  private void reportAcl(YarnQueue queue) {
    if (!queue.acl.everyone()) {
      identities.reportUnknown(queue.key(YarnQueue.SUBMIT), queue.ownAcl, result);
    } else if (queue.isRoot()) {
      result.note("The root's ACL admits everyone, so every namespace may submit to every queue");
    } else if (!queue.ownAcl.everyone()
        && settings.useEvenIfBlank(queue.key(YarnQueue.SUBMIT)).isPresent()) {
      result.leaveOut(
          queue.key(YarnQueue.SUBMIT),
          "It has no effect in YARN, since an ancestor admits everyone");
    }
  }

  private static boolean isStopped(YarnQueue queue) {
    boolean above = queue.parent != null && isStopped(queue.parent);
    Optional<Setting> state = queue.use("state");
    if (state.isEmpty()) {
      return above;
    }
    boolean stopped = state.get().oneOf("RUNNING", "STOPPED").equals("STOPPED");
    if (above && !stopped) {
      throw state.get().invalid("its parent is stopped");
    }
    return stopped;
  }

  private static boolean isEvictable(YarnQueue queue) {
    return queue.inherited("disable_preemption").filter(Setting::isTrue).isEmpty();
  }

  private void writeOrder(ObjectNode spec, YarnQueue queue) {
    if (queue.parent != null
        && queue
            .parent
            .inherited("ordering-policy")
            .filter(policy -> policy.text().equals("priority-utilization"))
            .isPresent()) {
      queue.use("priority").ifPresent(p -> spec.put("priority", p.whole(Integer.MIN_VALUE)));
    }
    if (!queue.isLeaf()) {
      return;
    }
    Optional<Setting> order = queue.use("ordering-policy");
    if (order.isPresent() && order.get().text().equals("fair")) {
      spec.put("order", "Fair");
    } else if (order.isPresent() && !order.get().text().equals("fifo")) {
      result.leaveOut(
          order.get().key(), "A leaf's order is Fifo or Fair, and this one is now Fifo");
    }
    Optional<Integer> highest =
        settings
            .use("yarn.cluster.max-application-priority")
            .map(most -> most.whole(0))
            .or(() -> hasSite ? Optional.of(0) : Optional.empty());
    queue
        .use("default-application-priority")
        .map(priority -> priority.whole(Integer.MIN_VALUE))
        .ifPresent(p -> spec.put("defaultPriority", Math.min(p, highest.orElse(p))));
    if (queue.peek("acl_application_max_priority").filter(a -> !a.text().equals("*")).isEmpty()) {
      queue.use("acl_application_max_priority");
      highest.filter(most -> most > 0).ifPresent(most -> spec.put("maxPriority", most));
    }
  }

  private void writeEviction(ObjectNode eviction) {
    if (!hasSite && settings.peek(MONITOR).isEmpty()) {
      eviction.put("mode", "Observe");
      result.note(
          "Without --site it is not known whether YARN preempted, so eviction.mode is Observe:"
              + " nothing is evicted until you set Enforce");
    } else if (!settings.isOn(MONITOR)) {
      eviction.put("mode", "Disabled");
      result.note("Preemption was off in YARN, so eviction.mode is Disabled");
    } else {
      eviction.put("mode", settings.isOn(PREEMPTION + "observe_only") ? "Observe" : "Enforce");
      int millis =
          settings
              .use(PREEMPTION + "max_wait_before_kill")
              .map(wait -> wait.whole(0))
              .orElse(DEFAULT_WAIT_MILLIS);
      eviction.put("notice", millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms");
    }
  }
}
