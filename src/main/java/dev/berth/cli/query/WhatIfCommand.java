package dev.berth.cli.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.proposal.Essentials;
import dev.berth.web.wire.WhatIfAnswer;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "what-if",
    description = "Say what applying these manifests would lead to. Nothing is changed.")
public final class WhatIfCommand extends QueryCommand {
  @Mixin ManifestOptions files = new ManifestOptions();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAMESPACE",
      description = "For objects that name none (default: the context's).")
  @Nullable String namespace;

  @Override
  JsonNode fetch() {
    List<Manifest> manifests = files.read();
    byte[] body = Essentials.toSend(manifests).getBytes(UTF_8);
    if (body.length > ManifestReader.LARGEST_BYTES) {
      throw new IllegalArgumentException("the manifests are too many for one question");
    }
    Route route = Route.to("what-if").with("namespace", service.namespaceOr(namespace));
    return service.ask(berth -> berth.post(route, "application/yaml", body));
  }

  @Override
  void print(JsonNode json, PrintWriter out) {
    WhatIfAnswer answer = Json.read(json, WhatIfAnswer.class);
    new WhatIfReport(answer, output.isWide(), out).print();
    out.flush();
    answer.notes().forEach(text -> note("Note: " + text));
  }
}
