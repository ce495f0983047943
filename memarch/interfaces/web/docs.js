// The OpenAPI documentation. A browser that is signed in to the app can try the routes.
import { token } from "./lib/api.js";

const docs = SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#docs",
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
  onComplete: () => token.get() && docs.preauthorizeApiKey("HTTPBearer", token.get()),
});
