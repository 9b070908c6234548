package dev.berth.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.util.RawValue;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import io.quarkus.smallrye.openapi.runtime.OpenApiDocumentService;
import io.smallrye.openapi.runtime.io.Format;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;

/** The document that the build generates from the resources. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class OpenApiResource {
  private final OpenApiDocumentService documents;

  OpenApiResource(OpenApiDocumentService documents) {
    this.documents = documents;
  }

  @GET
  @Path("openapi")
  @Operation(summary = "This document")
  @APIResponse(
      responseCode = "200",
      description = "OK",
      content =
          @Content(mediaType = "application/json", schema = @Schema(type = SchemaType.OBJECT)))
  public RawValue getOpenApi() {
    return new RawValue(
        new String(documents.getDocument(OpenApiFilter.DEFAULT_DOCUMENT_NAME, Format.JSON), UTF_8));
  }
}
