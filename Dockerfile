FROM python:3.15-slim
WORKDIR /src
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt '.[all]' \
    && useradd --create-home footfall \
    && install --directory --owner footfall /var/lib/footfall
USER footfall
WORKDIR /home/footfall
ENV FOOTFALL_HOME=/var/lib/footfall
ENTRYPOINT ["footfall"]
