// An OAuth authorization server on a free port, whose URL it prints. Its argument is the folder in
// which oidc-provider is installed.
const { Provider } = require(require.resolve("oidc-provider", { paths: [process.argv[2]] }));

const client = (id, secret, method) => ({
  client_id: id,
  client_secret: secret,
  token_endpoint_auth_method: method,
  grant_types: ["client_credentials"],
  response_types: [],
});
// The API may look at any client's token, and revoke it.
const forAPI = { enabled: true, allowedPolicy: (_, caller) => caller.clientId === "api" };

const server = require("node:http").createServer();
server.listen(0, "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(url, {
    clients: [client("remit", "open+sesame:100%", "client_secret_basic"), client("api", "api-secret", "client_secret_post")],
    scopes: ["read"],
    ttl: { ClientCredentials: 600 },
    features: { clientCredentials: { enabled: true }, introspection: forAPI, revocation: forAPI, devInteractions: { enabled: false } },
  });
  server.on("request", provider.callback());
  console.log(url);
});
