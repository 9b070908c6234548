package dev.berth.kube.watch;

import dev.berth.core.fault.Subject;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.UnreadableKind;
import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.Budgets;
import dev.berth.kube.translate.Controllers;
import dev.berth.kube.translate.GroupKind;
import dev.berth.kube.translate.Namespaces;
import dev.berth.kube.translate.Nodes;
import dev.berth.kube.translate.PodTranslator;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The watches of Kubernetes' own kinds and of the frameworks', each feeding the planner. */
public final class ClusterMirrors {
  private ClusterMirrors() {}

  public static List<Mirror<?, ?>> of(
      KubernetesClient client, PodTranslator pods, PlannerLoop loop) {
    Mirror.Listener<NodeInfo> nodes =
        feeding(
            loop,
            node -> new Subject("Node", "", node.name()),
            Planner::putNode,
            (planner, node) -> planner.removeNode(node.name()));
    Mirror.Listener<Namespaces.Labelled> namespaces =
        feeding(
            loop,
            namespace -> new Subject("Namespace", "", namespace.name()),
            (planner, namespace) -> planner.putNamespace(namespace.name(), namespace.labels()),
            (planner, namespace) -> planner.removeNamespace(namespace.name()));
    Mirror.Listener<ControllerInfo> controllers =
        feeding(
            loop,
            it -> new Subject(it.kind(), it.namespace(), it.name()),
            Planner::putController,
            (planner, gone) ->
                planner.removeController(gone.namespace(), gone.kind(), gone.name()));
    Mirror.Listener<BudgetInfo> budgets =
        feeding(
            loop,
            it -> new Subject("PodDisruptionBudget", it.namespace(), it.name()),
            Planner::putBudget,
            (planner, gone) -> planner.removeBudget(gone.namespace(), gone.name()));
    List<Mirror<?, ?>> mirrors =
        new ArrayList<>(
            List.of(
                new Mirror<>("nodes", client.nodes(), false, Nodes::translate, nodes),
                new Mirror<>(
                    "pods",
                    client.pods().inAnyNamespace(),
                    Pages.ofPods(client),
                    false,
                    pods::translate,
                    feedingPods(loop)),
                new Mirror<>(
                    "namespaces", client.namespaces(), false, Namespaces::translate, namespaces),
                new Mirror<>(
                    "deployments",
                    client.apps().deployments().inAnyNamespace(),
                    false,
                    Controllers::deployment,
                    controllers),
                new Mirror<>(
                    "statefulsets",
                    client.apps().statefulSets().inAnyNamespace(),
                    false,
                    Controllers::statefulSet,
                    controllers),
                new Mirror<>(
                    "jobs",
                    client.batch().v1().jobs().inAnyNamespace(),
                    false,
                    Controllers::job,
                    controllers),
                new Mirror<>(
                    "poddisruptionbudgets",
                    client.policy().v1().podDisruptionBudget().inAnyNamespace(),
                    false,
                    Budgets::translate,
                    budgets)));
    mirrors.forEach(mirror -> mirror.reportTo(loop));
    mirrors.addAll(StorageMirrors.of(client, loop));
    mirrors.addAll(DeviceMirrors.of(client, loop));
    GroupKind.ALL.forEach(kind -> mirrors.add(ofFramework(client, kind, controllers, loop)));
    return mirrors;
  }

  private static Mirror<?, ?> ofFramework(
      KubernetesClient client,
      GroupKind kind,
      Mirror.Listener<ControllerInfo> controllers,
      PlannerLoop loop) {
    Mirror<?, ?> mirror =
        new Mirror<>(
            kind.name(),
            client.genericKubernetesResources(kind.definition()).inAnyNamespace(),
            true,
            kind::translate,
            controllers);
    mirror.makeOptional(
        status -> loop.submit(planner -> planner.putUnreadableKind(unreadable(kind, status))),
        () -> loop.submit(planner -> planner.removeUnreadableKind(kind.name())));
    return mirror;
  }

  /** Without the API server's own message, which can name any tenant's objects. */
  private static UnreadableKind unreadable(GroupKind kind, int status) {
    String cause =
        status == HttpURLConnection.HTTP_FORBIDDEN
            ? "Berth is forbidden to list or watch "
            : "the API server does not serve ";
    return new UnreadableKind(kind.name(), kind.row(), cause + kind.name());
  }

  static <F> Mirror.Listener<F> feeding(
      PlannerLoop loop,
      Function<F, Subject> subject,
      BiConsumer<Planner, F> put,
      BiConsumer<Planner, F> remove) {
    return (before, after) -> {
      if (after != null) {
        loop.submit(subject.apply(after), planner -> put.accept(planner, after));
      } else if (before != null) {
        loop.submit(subject.apply(before), planner -> remove.accept(planner, before));
      }
    };
  }

  /** A list can show a new pod under the name of one whose deletion the watch missed. */
  private static Mirror.Listener<PodInfo> feedingPods(PlannerLoop loop) {
    return (before, after) -> {
      if (before != null && (after == null || !before.ref().equals(after.ref()))) {
        loop.removePod(before.ref());
      }
      if (after != null) {
        loop.putPod(after);
      }
    };
  }
}
