# This file has not been built or run. See docs/operations.md.
FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-slim
COPY --from=build /app/package.json /app/LICENSE /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN chmod +x /app/dist/cli/main.js \
  && ln -s /app/dist/cli/main.js /usr/local/bin/askfirst \
  && install -d -o node -g node -m 700 /data
ENV NODE_ENV=production ASKFIRST_DATA=/data ASKFIRST_POLICY=/etc/askfirst/askfirst.yaml
USER node
WORKDIR /data
# The keys live here, also when the store is in PostgreSQL.
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["askfirst"]
CMD ["serve", "--host", "0.0.0.0"]
