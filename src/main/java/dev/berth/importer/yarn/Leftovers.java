package dev.berth.importer.yarn;

import static java.util.stream.Collectors.toSet;

import dev.berth.importer.Import;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Says why each setting that the import had no use for did not carry over. */
final class Leftovers {
  private record Cause(Pattern key, String reason) {
    Cause(String key, String reason) {
      this(Pattern.compile(key), reason);
    }
  }

  /** The first whose pattern is found wins. A queue's key is matched without its path. */
  private static final List<Cause> CAUSES =
      List.of(
          new Cause(
              "^(auto-create-child-queue|auto-queue-creation-v2|leaf-queue-template)\\.",
              "Automatic queues are not imported. Declare them, or see namespaceQueues"),
          new Cause(
              "^accessible-node-labels\\..+\\.(maximum-)?capacity$",
              "The root has all of a label, and another queue has a share only if it has access to it"),
          new Cause(
              "^accessible-node-labels\\.", "A queue's limits are the same in every partition"),
          new Cause("node-label", "A node is in a Partition by its Kubernetes labels"),
          new Cause(
              "^acl_\\w+_reservations$",
              "Kubernetes RBAC decides who may create and see Reservations"),
          new Cause(
              "^reservation-(agent|policy|planner|enforcement-window)$|reservation-system",
              "Berth books the very window that is asked for, by one rule"),
          new Cause(
              "^reserv(able|ation-(window|move-on-expiry))$|^(instantaneous-max|average)-capacity$",
              "It has an effect only on a leaf that is reservable"),
          new Cause(
              "^acl_administer_|^yarn\\.admin\\.acl$",
              "Kubernetes RBAC decides who may change Queues and delete pods"),
          new Cause(
              "^acl_application_max_priority$",
              "A Queue has one maxPriority for all. It is left out where this ACL is narrower"),
          new Cause("-application-lifetime$", "Set activeDeadlineSeconds on the Job or the pod"),
          new Cause("^resource-calculator$", "Berth always counts every resource that is named"),
          new Cause("locality", "Data locality is a pod's preferred node affinity"),
          new Cause(
              "^schedule-asynchronously|heartbeat", "Berth does not schedule by nodes' heartbeats"),
          new Cause("minimum-allocation", "Requests are never rounded up. See LimitRange"),
          new Cause(
              "preemption|monitor\\.policies",
              "Berth evicts just what one waiting workload needs, and has no such setting"),
          new Cause(
              "^mapping-rule-|^queue-mappings$", "Only mappings in the legacy format are read"),
          new Cause("priority-mappings", "Set the annotation berth.dev/priority on the pods"),
          new Cause(
              "^user\\..+\\.max-parallel-apps$",
              "A limit on running workloads is the same for all users"),
          new Cause(
              "^priority$",
              "It has no effect in YARN unless the parent's ordering-policy is priority-utilization"),
          new Cause(
              "^(minimum-user-limit-percent|user-limit-factor|default-application-priority"
                  + "|maximum-applications|maximum-am-resource-percent)$",
              "It has no effect on a parent queue in YARN"),
          new Cause(
              "^((maximum-)?capacity|max-parallel-apps)$",
              "The root is the whole cluster, and has no Queue"));

  private Leftovers() {}

  static void report(Settings settings, YarnQueue root, Import result) {
    Set<String> paths = root.subtree().stream().map(queue -> queue.path).collect(toSet());
    for (Setting setting : settings.unused()) {
      // The root's capacity can be nothing else.
      if (!(setting.key().matches(Pattern.quote(root.key("")) + "(maximum-)?capacity")
          && setting.text().matches("100(\\.0*)?"))) {
        result.leaveOut(setting.key(), reason(setting, paths));
      }
    }
  }

  private static String reason(Setting setting, Set<String> paths) {
    boolean ofScheduler = setting.key().startsWith(Settings.PREFIX);
    String key = setting.key().substring(ofScheduler ? Settings.PREFIX.length() : 0);
    int start = 0;
    for (int dot = key.indexOf('.');
        dot > 0 && paths.contains(key.substring(0, dot));
        dot = key.indexOf('.', start)) {
      start = dot + 1;
    }
    String rest = key.substring(start);
    if (ofScheduler && start == 0 && paths.contains("root." + key.split("\\.", 2)[0])) {
      return "YARN ignores it, since the queue's path does not begin with root";
    }
    if (start > 0
        && rest.matches("[^.]+\\.(queues|(maximum-)?capacity|state|acl_\\w+)")
        && !rest.startsWith("leaf-queue-template.")) {
      return "YARN ignores it, since no parent lists this queue";
    }
    return CAUSES.stream()
        .filter(cause -> cause.key().matcher(rest).find())
        .map(Cause::reason)
        .findFirst()
        .orElse(
            ofScheduler
                ? "Berth has no such setting"
                : "It is not a setting of the queues or their scheduling");
  }
}
