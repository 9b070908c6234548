package dev.berth.kube.actuator;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.action.NodeMarking;
import dev.berth.core.model.ScaleDownMarks;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics.Write;
import java.net.HttpURLConnection;
import org.jboss.logging.Logger;

/** Writes the marks against scale-down, which are all that Berth changes on a node. */
final class NodeWrites {
  private static final Logger LOG = Logger.getLogger(NodeWrites.class);

  private NodeWrites() {}

  static Request mark(NodeMarking marking) {
    ObjectNode patch = JsonNodeFactory.instance.objectNode();
    ObjectNode annotations = patch.putObject("metadata").putObject("annotations");
    marking.keys().forEach(key -> annotations.put(key, marking.add() ? "true" : null));
    annotations.put(ScaleDownMarks.MARKER, marking.add() ? String.join(",", marking.keys()) : null);
    return new Request(
        Write.ANNOTATE_NODE, "api/v1/nodes/" + marking.node(), Request.STRATEGIC_PATCH, patch);
  }

  static void logFailure(NodeMarking marking, Answer answer) {
    if (!answer.succeeded() && !answer.objectIsGone() && answer.code() != Answer.NOT_SENT) {
      LOG.warnf(
          "Could not %s node %s against scale-down: %s%s",
          marking.add() ? "mark" : "unmark",
          marking.node(),
          answer.message(),
          answer.code() == HttpURLConnection.HTTP_FORBIDDEN
              ? ". The chart's value rbac.patchNodes grants that"
              : "");
    }
  }
}
