FROM python:3.11-slim AS build
RUN python -m venv /opt/teamlore
ENV PATH=/opt/teamlore/bin:$PATH
WORKDIR /source
COPY requirements.txt ./
RUN pip install --no-cache-dir --require-hashes --no-deps -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home teamlore && install -d -o teamlore -m 700 /data
COPY --from=build /opt/teamlore /opt/teamlore
ENV PATH=/opt/teamlore/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    TEAMLORE_HOME=/data \
    HF_HOME=/data/models
USER 10001
WORKDIR /data
VOLUME /data
ENTRYPOINT ["teamlore"]
CMD ["serve"]
