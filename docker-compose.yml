# The full stack. Copy .env.example to .env, set POSTGRES_PASSWORD, then: docker compose up --build -d
name: teamlore

x-environment: &environment
  TEAMLORE_HOME: /data
  TEAMLORE_DATABASE_URL: postgresql://teamlore@postgres:5432/teamlore
  # Apart from the URL, so that it may hold any character.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  TEAMLORE_REDIS_URL: redis://redis:6379/0
  TEAMLORE_CHROMA_URL: http://chroma:8000
  TEAMLORE_HEALTH_HOST: 0.0.0.0
  TEAMLORE_HEALTH_PORT: "9464"
  TEAMLORE_PANEL_HOST: 0.0.0.0
  TEAMLORE_PANEL_PORT: "8470"

x-checks: &checks
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 2m

# Each process brings the schema up to date as it starts, under a lock.
x-teamlore: &teamlore
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - { path: .env, required: false }
  environment: *environment
  networks: [stores, default]
  volumes: ["data:/data"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    chroma: { condition: service_started } # search works without it
  healthcheck:
    <<: *checks
    test:
      - CMD
      - python
      - -c
      - >-
        import http.client, os;
        health = http.client.HTTPConnection('127.0.0.1', int(os.environ['TEAMLORE_HEALTH_PORT']));
        health.request('GET', '/healthz');
        raise SystemExit(health.getresponse().status != 200)

x-store: &store
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  networks: [stores]

services:
  serve:
    <<: *teamlore
    command: [serve]
    ports: ["127.0.0.1:8470:8470"]

  worker:
    <<: *teamlore
    command: [worker]
    deploy: { replicas: 2 }

  beat:
    <<: *teamlore
    command: [beat]

  postgres:
    <<: *store
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: teamlore
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      # Over TCP, since the server that first sets up the database listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=teamlore]

  redis:
    <<: *store
    image: redis:7
    user: redis
    command: [redis-server, --save, "", --appendonly, "no"] # it holds only wake-up calls
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, ping]

  chroma:
    <<: *store
    image: chromadb/chroma:1.5.9
    user: "10002"
    # A volume takes the permissions of the folder that it covers, and anyone may write in /var/tmp.
    command: [run, --path, /var/tmp/chroma, --host, 0.0.0.0, --port, "8000"]
    volumes: ["chroma:/var/tmp"]
    healthcheck:
      <<: *checks
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8000"]

networks:
  # Redis and Chroma ask for no password, so nothing else may reach them.
  stores: { internal: true }

volumes:
  data:
  postgres:
  chroma:
