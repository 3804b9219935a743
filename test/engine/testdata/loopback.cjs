// Preloaded into other people's servers, which would listen on every interface, to keep them on loopback.
// Giving listen() a host would make it asynchronous, and some of them read their address at once.
const { Server } = require("node:net");
const listen = Server.prototype._listen2;
Server.prototype._listen2 = function (address, port, family, ...rest) {
  listen.call(this, address ?? "127.0.0.1", port, address ? family : 4, ...rest);
  if (process.env.PORT === "0") console.log(`url http://127.0.0.1:${this.address().port}`);
};
